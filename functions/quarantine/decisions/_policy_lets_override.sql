create or replace function quarantine._policy_lets_override(
    p_reason text
)
returns boolean
language sql
stable
as $$
    select quarantine._status_for(p_reason, policy) = 'skipped' from quarantine.policy;
$$;

comment on function quarantine._policy_lets_override is
'Whether policy, as it is now, leaves a file that is held for this reason to a supervisor.';
