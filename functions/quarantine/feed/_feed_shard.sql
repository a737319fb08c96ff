-- No filter on family: with one, the planner could choose the primary key, and read every other tenant's events too.
create or replace function quarantine._feed_shard(
    p_tenant text,
    p_head chain.heads,
    p_after bigint,
    p_limit int,
    p_all boolean
)
returns setof chain.events
language plpgsql
stable
rows 100
set enable_sort = off -- A sort would read all the shard's later events to return the first few.
as $$
begin
    return query
    select * from chain._all_events()
    where (instance_id, epoch, shard, tenant) = (p_head.instance_id, p_head.epoch, p_head.shard, p_tenant)
        and (p_all and formula_version > 0 or event_type like 'file.%')
        and seq > p_after and seq <= p_head.seq
    order by seq
    limit p_limit;
end;
$$;

comment on function quarantine._feed_shard is
'A tenant''s next events in one shard, archived or live: all but stubs, or those about files.';
