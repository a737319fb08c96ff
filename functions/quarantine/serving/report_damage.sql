-- This takes the object's key and not the file's id. The API learns a key only by opening the file, which is logged.
create or replace function quarantine.report_damage(
    p_object_key text,
    p_generation int,
    p_missing boolean
)
returns boolean
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._service('api');
    v_before quarantine.files;
    v_file quarantine.files;
begin
    select * into v_before from quarantine.files where object_key = p_object_key for no key update;

    update quarantine.files
    set scan_status = 'error',
        reason = case when p_missing then 'object_missing' else 'identity_mismatch' end,
        part = null,
        was_blocked = true,
        overridden_by = null,
        overridden_at = null,
        override_reason = null,
        revision = revision + 1
    where id = v_before.id and generation = p_generation and viewable
    returning * into v_file;

    if not found then
        return false;
    end if;
    perform quarantine._stage_file_event(v_file, v_caller, 'file.damaged');
    perform quarantine._stage_revocation(v_before, v_file, v_caller, v_file.reason);
    perform quarantine._queue_deletion(v_file, 'error');
    return true;
end;
$$;

comment on function quarantine.report_damage is
'Blocks a viewable file whose stored bytes failed verification or are missing. False if the file has moved on since '
'it was opened.';
