-- Only an offer: each action's own function decides. pgtap/quarantine/console_file/ holds the two to each other.
create or replace function quarantine._actions(
    p_file quarantine.files,
    p_caller quarantine.caller
)
returns text[]
language sql
stable
as $$
    select array(
        select action
        from (values
            ('download', 'read', p_file.viewable),
            ('accept', 'decide', p_file.viewable and p_file.review_status <> 'accepted'),
            ('reject', 'decide', p_file.viewable and p_file.review_status <> 'rejected'),
            ('mark_reviewed', 'decide', p_file.acceptance_revoked_at is not null and p_file.final
                and p_file.deleted_at is null),
            ('rescan', 'rescan', p_file.scan_status <> 'pending' and p_file.deleted_at is null
                and p_file.bytes_removed_at is null),
            ('override', 'override', quarantine._display_status(p_file) = 'skipped' and not p_file.ever_infected
                and p_file.uploaded_by <> p_caller.actor
                and quarantine._policy_lets_override(p_file.reason))
        ) as actions (action, scope, possible)
        where possible and scope = any(quarantine._rights(p_caller.roles))
    );
$$;

comment on function quarantine._actions is
'What the console offers this person to do with this file.';
