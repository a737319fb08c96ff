create or replace function quarantine.resume_webhook(p_id uuid)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_webhook quarantine.webhooks;
begin
    update quarantine.webhooks
    set paused_for = null, idle_at = null, due_at = case when claim_token is null then now() else due_at end
    where id = p_id
    returning * into v_webhook;
    perform quarantine._stage_webhook_event(v_webhook, quarantine._operator(), 'webhook.resumed');
end;
$$;

comment on function quarantine.resume_webhook is
'Ends a pause or a backoff, so that the endpoint is tried at once.';
