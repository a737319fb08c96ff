create or replace function quarantine._require_unlockable(
    p_file_id uuid,
    p_caller jsonb
)
returns quarantine.caller
language plpgsql
stable
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, null, p_or_ticket => true);
    v_file quarantine.files := quarantine._find_file(p_file_id, v_caller);
    v_state record := quarantine._unlock_state(v_file);
begin
    if v_caller.ticket_id is not null or v_caller.actor = v_file.uploaded_by then
        perform quarantine._authorize(p_caller, 'upload', p_or_ticket => true);
    else
        perform quarantine._require_right(quarantine._authorize(p_caller, 'decide'), 'unlock');
    end if;

    if not quarantine._may_unlock(v_file, v_caller) then
        raise exception 'the uploader of a file cannot unlock it'
            using errcode = 'LZ007', hint = 'Give the password to the staff, or set the policy uploaders_unlock.';
    elsif not quarantine._state_allows(v_file, 'unlock') then
        raise exception 'the file is not held for a password'
            using errcode = 'LZ060', hint = 'It must be blocked as encrypted, and never have been infected or refused.';
    elsif v_state.status = 'running' then
        raise exception 'another password is being tried' using errcode = 'LZ021', hint = 'Wait for it.';
    elsif v_state.tries_left <= 0 then
        raise exception 'too many passwords were tried on this file' using errcode = 'LZ061', hint = 'Wait an hour.';
    end if;
    return v_caller;
end;
$$;

comment on function quarantine._require_unlockable is
'Says who is calling, and refuses unless they may try a password on this file now.';
