-- No wait of ours is longer than the lease or the back-off's cap, and nothing is queued in the future. A row that says
-- otherwise was dated by a clock that has been set back since, and would wait until that time came round again.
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
        where bulk = any('{false, true}') and due_at > v_future
            and (queued_at > v_future or due_at > v_future + greatest(v_policy.lease, v_policy.retry_cap))
        for no key update skip locked
    ));

    update quarantine.deletions
    set queued_at = now(), due_at = quarantine._removal_time(cause, now())
    where object_key = any(array(
        select object_key from quarantine.deletions
        where due_at > v_future and queued_at > v_future and cause in ('deleted', 'failed', 'assembled')
        for update skip locked
    ));
end;
$$;

comment on function quarantine._correct_future_times is
'Brings scans and removals forward that were queued while the clock ran ahead.';
