create or replace function quarantine.remove_webhook(p_id uuid)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_webhook quarantine.webhooks;
begin
    delete from quarantine.webhooks where id = p_id returning * into v_webhook;
    perform quarantine._stage_webhook_event(v_webhook, quarantine._operator(), 'webhook.removed');
end;
$$;

comment on function quarantine.remove_webhook is
'Forgets an endpoint, its secret and its place in the feed.';
