create or replace function quarantine._webhook_page(
    p_webhook quarantine.webhooks,
    p_after text
)
returns jsonb
language plpgsql
stable
as $$
declare
    v_reader quarantine.caller := quarantine._service('webhooks');
begin
    if p_webhook.tenant is null then
        return quarantine._breach_page(p_after);
    end if;
    v_reader.tenant := p_webhook.tenant;
    return quarantine._feed_page(v_reader, p_after, 100, p_webhook.family, p_webhook.types)::jsonb;
end;
$$;

comment on function quarantine._webhook_page is
'An endpoint''s next events after a cursor: the types that it wants of its tenant''s feed, or else the breaches.';
