-- This is one statement, and so has one snapshot. With two, an event could commit after we found none for the tenant
-- and before we took the feed's end, and would never be delivered.
create or replace function quarantine._skip_quiet_webhooks(p_family text, p_place jsonb)
returns void
language plpgsql
as $$
begin
    with idle as (
        select id, idle_at from quarantine.webhooks
        where paused_for is null and due_at <= now() and idle_at <> p_place and tenant is not null
            and coalesce(family, 'files') = p_family
        for update skip locked
    ),

    news as materialized (
        select * from (select distinct idle_at from idle) as places, quarantine._changed_tenants(idle_at, p_family)
    )

    update quarantine.webhooks
    set cursor = quarantine._feed_end(tenant, (select quarantine._last_feed_epoch(p_family))),
        idle_at = news.place,
        due_at = now() + interval '250 milliseconds'
    from idle join news using (idle_at)
    where webhooks.id = idle.id and tenant <> all(news.tenants) and cursor <> 'start';
end;
$$;

comment on function quarantine._skip_quiet_webhooks is
'Moves idle endpoints past events that are all other tenants'', which costs far less than reading a page for each.';
