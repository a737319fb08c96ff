create or replace function quarantine._webhook_cursor(
    p_webhook quarantine.webhooks,
    p_after text
)
returns text
language plpgsql
stable
as $$
begin
    if p_after = 'now' and p_webhook.tenant is null then
        return quarantine._breach_cursor_now();
    elsif p_after = 'now' then
        return quarantine._webhook_page(p_webhook, p_after) ->> 'next';
    end if;
    perform quarantine._webhook_page(p_webhook, p_after);
    return p_after;
end;
$$;

comment on function quarantine._webhook_cursor is
'The cursor to keep for an endpoint, with now pinned to the present. Refuses one that could not be read from.';
