-- A file can be made to show different content under different passwords, and its uploader would know both.
create or replace function quarantine._may_unlock(p_file quarantine.files, p_caller quarantine.caller)
returns boolean
language sql
stable
as $$
    select (p_caller.ticket_id is null and p_caller.actor <> p_file.uploaded_by)
        or (quarantine._policy_of(p_file.tenant)).uploaders_unlock;
$$;

comment on function quarantine._may_unlock is 'False for the uploader of a file, unless policy lets uploaders unlock.';
