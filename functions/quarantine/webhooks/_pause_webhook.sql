create or replace function quarantine._pause_webhook(
    p_id uuid,
    p_caller quarantine.caller,
    p_cause text
)
returns void
language plpgsql
as $$
declare
    v_webhook quarantine.webhooks;
begin
    update quarantine.webhooks set paused_for = p_cause where id = p_id returning * into v_webhook;
    perform quarantine._stage_webhook_event(
        v_webhook, p_caller, 'webhook.paused', jsonb_build_object('cause', p_cause)
    );
end;
$$;

comment on function quarantine._pause_webhook is
'Stops deliveries to an endpoint, which keeps its place in the feed.';
