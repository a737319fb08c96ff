-- Nothing is queued in the future, or due later than a lease or the longest back-off. If a row is, the clock has been
-- set back since, and the row would wait until the clock caught up.
create or replace function quarantine._correct_future_times()
returns void
language plpgsql
as $$
declare
    v_policy quarantine.policy := (select policy from quarantine.policy);
    v_future timestamptz := clock_timestamp() + interval '1 second';
begin
    update quarantine.files
    set queued_at = least(queued_at, now()),
        due_at = now() + case when claim_token is null then '0' else v_policy.lease end
    where id = any(array(
        select id from quarantine.files
        -- Listing both values of bulk lets the index on (bulk, due_at) serve the range on due_at.
        where bulk = any('{false, true}') and due_at > v_future
            and (queued_at > v_future or due_at > v_future + greatest(v_policy.lease, v_policy.retry_cap))
        for no key update skip locked
    ));

    update quarantine.deletions
    set queued_at = now(), due_at = now()
    where object_key = any(array(
        select object_key from quarantine.deletions
        where due_at > v_future and queued_at > v_future and cause in ('deleted', 'failed', 'assembled')
        for update skip locked
    ));
end;
$$;

comment on function quarantine._correct_future_times is
'Brings scans and removals forward that were queued while the clock ran ahead.';
