-- A file that breaks its recheck is not tried again until its next one, so it cannot keep disturbing live uploads.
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
        attempts = attempts - 1,
        checked_at = case when p_cause = 'fault' then now() else checked_at end,
        due_at = case
            when p_cause = 'fault' then quarantine._next_recheck(scanned_at, now())
            else now() + (select lease from quarantine.policy)
        end
    where file_id = p_file_id and claim_token = p_token;
    if not found then
        return 'stale';
    end if;
    delete from quarantine.rechecks where file_id = p_file_id and due_at is null;
    return 'deferred';
end;
$$;

comment on function quarantine._defer_recheck is
'Hands a claimed recheck back. Returns deferred, or stale.';
