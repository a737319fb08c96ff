-- Naming the family would let the planner walk the primary key, through every event of the other tenants.
create or replace function quarantine._feed_shard(
    p_tenant text,
    p_head chain.heads,
    p_after bigint,
    p_limit int
)
returns setof chain.events
language plpgsql
stable
rows 100
set enable_sort = off
set plan_cache_mode = force_generic_plan
as $$
begin
    return query
    select * from chain._all_events()
    where (instance_id, epoch, shard, tenant) = (p_head.instance_id, p_head.epoch, p_head.shard, p_tenant)
        and event_type like 'file.%'
        and seq > p_after and seq <= p_head.seq
    order by seq
    limit p_limit;
end;
$$;

comment on function quarantine._feed_shard(text, chain.heads, bigint, int) is
'A tenant''s next file events in one shard, archived or live.';
