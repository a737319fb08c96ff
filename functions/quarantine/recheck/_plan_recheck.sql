create or replace function quarantine._plan_recheck(
    p_file quarantine.files,
    p_pass quarantine.pass,
    p_checked_at timestamptz
)
returns void
language plpgsql
as $$
declare
    v_due_at timestamptz := quarantine._next_recheck(p_file.scanned_at, p_checked_at);
begin
    delete from quarantine.rechecks where file_id = p_file.id;
    if v_due_at is not null and p_file.scan_status in ('clean', 'skipped') and p_file.backend = 'clamd' then
        insert into quarantine.rechecks (
            file_id, generation, scanned_at, checked_at, definitions, definitions_at, due_at
        )
        values (
            p_file.id, p_file.generation, p_file.scanned_at, p_checked_at,
            coalesce(p_pass.definitions, p_file.definitions), coalesce(p_pass.definitions_at, p_file.definitions_at),
            v_due_at
        );
    end if;
end;
$$;

comment on function quarantine._plan_recheck is
'Puts a file down for its next recheck, with the definitions that it has just met, or takes it off the list.';
