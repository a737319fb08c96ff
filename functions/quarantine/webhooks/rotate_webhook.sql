create or replace function quarantine.rotate_webhook(
    p_id uuid,
    p_overlap interval default '1 day'
)
returns text
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_webhook quarantine.webhooks;
begin
    if (p_overlap between '0' and '30 days') is not true then
        raise exception 'the overlap must be 0 to 30 days' using errcode = 'LZ910', hint = 'Nothing was changed.';
    end if;
    update quarantine.webhooks
    set secret = quarantine._webhook_secret(), old_secret = secret, old_secret_until = now() + p_overlap
    where id = p_id
    returning * into v_webhook;
    perform quarantine._stage_webhook_event(v_webhook, quarantine._operator(), 'webhook.rotated');
    return v_webhook.secret;
end;
$$;

comment on function quarantine.rotate_webhook is
'Gives an endpoint a new secret, shown this once. During the overlap, deliveries are signed with the old one too.';
