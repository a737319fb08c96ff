create or replace function quarantine._override_obstacle(p_file quarantine.files, p_caller quarantine.caller)
returns text
language sql
stable
as $$
    select case
        when p_file.uploaded_by = p_caller.actor then 'you uploaded it'
        when p_file.deleted_at is not null then 'it was deleted'
        when p_file.overridden_at is not null then 'that was done already'
        when p_file.refused_at is not null then 'it was refused'
        when p_file.ever_infected then 'malware was once found in it'
        when p_file.scan_status <> 'skipped' then 'it is ' || p_file.scan_status
        when quarantine._status_for(p_file.reason, policy) <> 'skipped' then 'policy blocks unscannable files'
    end
    from quarantine._policy_of(p_file.tenant) as policy;
$$;

comment on function quarantine._override_obstacle is 'Why this person cannot override this file, or null if they can.';
