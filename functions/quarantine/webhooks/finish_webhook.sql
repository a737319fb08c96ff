create or replace function quarantine.finish_webhook(
    p_token uuid,
    p_delivered int,
    p_error text default null,
    p_retry_after interval default null
)
returns text
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_retry_after interval := least(coalesce(p_retry_after, '0'), (select retry_cap from quarantine.policy));
    v_id uuid;
begin
    update quarantine.webhooks
    set cursor = case p_delivered
            when jsonb_array_length(claimed_page -> 'cursors') then claimed_page ->> 'next'
            when 0 then cursor
            else claimed_page -> 'cursors' ->> (p_delivered - 1)
        end,
        delivered = delivered + p_delivered,
        last_delivered_at = case when p_delivered > 0 then now() else last_delivered_at end,
        failures = case when p_delivered > 0 then 0 else failures end + (p_error is not null)::int,
        last_error = coalesce(p_error, case when p_delivered = 0 then last_error end),
        failing_cursor = case when p_error is not null then claimed_page -> 'cursors' ->> p_delivered end,
        due_at = now() + case
            when p_error is null then '0'
            else greatest(quarantine._backoff(case when p_delivered > 0 then 0 else failures end), v_retry_after)
        end,
        claim_token = null,
        claimed_page = null
    where claim_token = p_token and p_delivered between 0 and jsonb_array_length(claimed_page -> 'cursors')
    returning id into v_id;

    if not found then
        return 'stale';
    elsif p_error = 'http_410' then
        perform quarantine._pause_webhook(v_id, quarantine._service('webhooks'), 'endpoint_gone');
        return 'paused';
    end if;
    return case when p_error is null then 'delivered' else 'retrying' end;
end;
$$;

comment on function quarantine.finish_webhook is
'Ends a claim, of whose events the first p_delivered got a 2xx. p_error is what stopped the next, if anything: '
'http_<status>, timeout, unreachable or broken. Returns delivered, retrying, paused or stale.';
