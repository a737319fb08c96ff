-- The delay is long and random, so that a file that crashes clamd is not retried beside the same files.
create or replace function quarantine._defer_recheck(
    p_file_id uuid,
    p_token uuid,
    p_cause text
)
returns text
language plpgsql
as $$
begin
    update quarantine.rechecks
    set claim_token = null,
        claimed_by = null,
        attempts = attempts - (p_cause <> 'fault')::int,
        due_at = now() + (select lease from quarantine.policy) * (1 + random())
    where file_id = p_file_id and claim_token = p_token;
    return case when found then 'deferred' else 'stale' end;
end;
$$;

comment on function quarantine._defer_recheck is
'Hands a claimed recheck back. Only a fault costs its attempt. Returns deferred, or stale.';
