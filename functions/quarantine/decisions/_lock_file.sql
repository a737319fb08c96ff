create or replace function quarantine._lock_file(
    p_file_id uuid,
    p_revision int,
    p_caller quarantine.caller
)
returns quarantine.files
language plpgsql
as $$
declare
    v_file quarantine.files;
begin
    perform from quarantine.files where id = p_file_id for no key update;
    v_file := quarantine._find_file(p_file_id, p_caller);
    if v_file.revision <> p_revision then
        raise exception 'the file is at revision %, not %', v_file.revision, p_revision
            using errcode = 'LZ024', hint = 'Look at the file again before deciding.';
    end if;
    return v_file;
end;
$$;

comment on function quarantine._lock_file is
'Locks a file for a decision, and refuses if it is no longer at the revision that the caller saw.';
