create or replace function quarantine.add_webhook(
    p_url text,
    p_tenant text,
    p_types text[] default '{}',
    p_after text default 'now',
    p_timeout interval default '15 seconds',
    p_allow_http boolean default false,
    p_family text default null
)
returns table (
    id uuid,
    secret text
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_webhook quarantine.webhooks;
    v_rule text;
begin
    v_webhook.tenant := p_tenant;
    v_webhook.family := p_family;
    if p_family is not null then
        perform quarantine._require_family(quarantine._operator(), p_family);
    end if;
    insert into quarantine.webhooks (tenant, family, url, allow_http, types, timeout, secret, cursor)
    values (
        p_tenant, p_family, p_url, p_allow_http, p_types, p_timeout, quarantine._webhook_secret(),
        quarantine._webhook_cursor(v_webhook, p_after)
    )
    returning * into v_webhook;

    -- A path or a query may hold a secret of the receiver's.
    perform quarantine._stage_webhook_event(v_webhook, quarantine._operator(), 'webhook.added', jsonb_build_object(
        'origin', substring(p_url from '^https?://[^/?]+'), 'types', p_types, 'for_operators', p_tenant is null,
        'family', p_family
    ));
    return query values (v_webhook.id, v_webhook.secret);
exception when integrity_constraint_violation then
    get stacked diagnostics v_rule = constraint_name;
    perform chain._refuse_broken_rule(v_rule, 'LZ910');
end;
$$;

comment on function quarantine.add_webhook is
'Registers an endpoint for a tenant''s file events, for all its events in a family, or with a null tenant for '
'chain.breached. No types means all. The secret is shown this once.';
