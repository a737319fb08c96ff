create or replace function quarantine._files_past(
    p_tenant text,
    p_keep interval
)
returns setof uuid
language sql
stable
as $$
    select id from quarantine.files
    where tenant = p_tenant and deleted_at is null
        and id < quarantine._first_id_at(now() - p_keep) and created_at + p_keep <= now()
        and not exists (select from quarantine.files_on_hold where file_id = files.id)
    order by id;
$$;

comment on function quarantine._files_past is
'A tenant''s files that are older than a keep time and under no hold, oldest first.';
