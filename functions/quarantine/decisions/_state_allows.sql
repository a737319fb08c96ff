create or replace function quarantine._state_allows(p_file quarantine.files, p_action text) returns boolean
language sql
immutable
as $$
    select case p_action
        when 'download' then p_file.viewable
        when 'accept' then p_file.viewable and p_file.review_status <> 'accepted'
        when 'reject' then p_file.viewable and p_file.review_status <> 'rejected'
        -- Not during a rescan: if that found malware, the flag would be gone and nobody would be told.
        when 'mark_reviewed' then
            p_file.acceptance_revoked_at is not null and p_file.final and p_file.deleted_at is null
        -- Another password could open other content than that in which malware was found.
        when 'unlock' then
            p_file.reason is not distinct from 'encrypted' and not p_file.viewable and p_file.refused_at is null
            and p_file.deleted_at is null and p_file.bytes_removed_at is null and not p_file.ever_infected
        when 'rescan' then
            p_file.scan_status <> 'pending' and p_file.deleted_at is null and p_file.bytes_removed_at is null
            and p_file.refused_at is null
        when 'refuse' then quarantine._is_blocked(p_file) and p_file.refused_at is null
    end;
$$;

comment on function quarantine._state_allows is
'Whether the file is in a state in which the action does something. For an override, see _override_obstacle.';
