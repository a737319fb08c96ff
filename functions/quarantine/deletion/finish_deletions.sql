create or replace function quarantine.finish_deletions(
    p_object_keys text[]
)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    with removed as (
        delete from quarantine.deletions where object_key = any(p_object_keys) and begun returning *
    ),
    again as (
        insert into quarantine.deletions (object_key, cause, due_at)
        select object_key, 'late_write', now() + upload_ttl from removed, quarantine.policy where maybe_unwritten
    )
    delete from quarantine.parts where object_key in (select object_key from removed);
end;
$$;

comment on function quarantine.finish_deletions is
'Takes claimed objects off the queue, once the store no longer has them. One that may yet be written comes due again '
'after upload_ttl.';
