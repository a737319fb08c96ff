create or replace function quarantine._stage_webhook_event(
    p_webhook quarantine.webhooks,
    p_caller quarantine.caller,
    p_type text,
    p_data jsonb default '{}'
)
returns void
language plpgsql
as $$
begin
    if p_webhook.id is null then
        raise exception 'there is no such webhook' using errcode = 'LZ910', hint = 'See `lazaretto webhooks list`.';
    end if;
    perform quarantine._stage_event(
        coalesce(p_webhook.tenant, chain._operators_tenant()), p_caller, p_type, 'webhook/' || p_webhook.id, p_data
    );
end;
$$;

comment on function quarantine._stage_webhook_event is
'Stages an event about the endpoint that a statement changed, and refuses if it found none.';
