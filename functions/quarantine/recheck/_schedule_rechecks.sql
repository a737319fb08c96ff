create or replace function quarantine._schedule_rechecks(
    p_files quarantine.files[],
    p_pass quarantine.pass,
    p_checked_at timestamptz
)
returns void
language plpgsql
as $$
begin
    delete from quarantine.rechecks where file_id = any(array(select id from unnest(p_files)));

    insert into quarantine.rechecks (file_id, generation, scanned_at, checked_at, definitions, definitions_at, due_at)
    select
        id, generation, scanned_at, p_checked_at,
        coalesce(p_pass.definitions, definitions), coalesce(p_pass.definitions_at, definitions_at), next_at
    from unnest(p_files), quarantine._next_recheck(tenant, scanned_at, p_checked_at) as next_at
    where scan_status in ('clean', 'skipped') and backend = 'clamd' and next_at is not null;
end;
$$;

comment on function quarantine._schedule_rechecks is
'Schedules each file''s next recheck, noting the definitions that it was scanned with, or drops it if none is left.';
