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
    v_page jsonb;
begin
    if p_webhook.tenant is null then
        return quarantine._breach_page(p_after);
    end if;
    v_reader.tenant := p_webhook.tenant;
    v_page := quarantine._feed_page(v_reader, p_after, 100)::jsonb;
    return v_page || jsonb_build_object('items', array(
        select item from jsonb_array_elements(v_page -> 'items') as item
        where p_webhook.types = '{}' or item ->> 'type' = any(p_webhook.types)
    ));
end;
$$;

comment on function quarantine._webhook_page is
'An endpoint''s next events after a cursor: the types that it wants of its tenant''s feed, or else the breaches.';
