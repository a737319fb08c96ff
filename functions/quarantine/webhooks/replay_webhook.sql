create or replace function quarantine.replay_webhook(
    p_id uuid,
    p_after text
)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_webhook quarantine.webhooks;
begin
    update quarantine.webhooks
    set cursor = quarantine._webhook_cursor(webhooks, p_after),
        paused_for = null,
        idle_at = null,
        due_at = now(),
        claim_token = null,
        claimed_page = null,
        failures = 0,
        last_error = null,
        failing_cursor = null
    where id = p_id
    returning * into v_webhook;
    perform quarantine._stage_webhook_event(
        v_webhook, quarantine._operator(), 'webhook.replayed', jsonb_build_object('after', v_webhook.cursor)
    );
end;
$$;

comment on function quarantine.replay_webhook is
'Moves an endpoint back or ahead to a cursor, start or now, and resumes it. A batch under way no longer counts.';
