-- A file that has spent an attempt is a suspect, because it may be what broke clamd. Nothing behind it overtakes it.
create or replace function quarantine._stop_at_suspect(
    p_due quarantine.due_file[],
    p_max_attempts int,
    out before_it quarantine.due_file[],
    out suspect uuid
)
language plpgsql
as $$
declare
    v_file quarantine.due_file;
begin
    before_it := '{}'::quarantine.due_file[];
    foreach v_file in array p_due loop
        if v_file.attempts >= p_max_attempts then
            perform quarantine._end_without_scan(files, upload_state, 'error', 'attempts_exhausted')
            from quarantine.files
            where id = v_file.id;
        elsif v_file.attempts > 0 then
            suspect := v_file.id;
            return;
        else
            before_it := before_it || v_file;
        end if;
    end loop;
end;
$$;

comment on function quarantine._stop_at_suspect is
'The first suspect among locked files, and the untried files before it. Fails those that are out of attempts.';
