create or replace function chain._last_expired_seq(
    p_head chain.heads,
    p_after bigint,
    p_through bigint,
    p_age interval
)
returns bigint
language plpgsql
stable
as $$
begin
    return coalesce((
        select event.seq - 1 from chain._all_events() as event
        where (event.family, event.instance_id, event.epoch, event.shard)
            = (p_head.family, p_head.instance_id, p_head.epoch, p_head.shard)
            and event.seq > p_after and event.seq <= p_through
            and ((event.received_at < clock_timestamp() - p_age) is not true or (
                select true from chain.holds
                where family = event.family and (resource = event.resource or resource is null)
                    and (tenant = event.tenant or tenant is null)
                limit 1
            ))
        order by event.seq limit 1
    ), greatest(p_after, p_through));
end;
$$;

comment on function chain._last_expired_seq(chain.heads, bigint, bigint, interval) is
'The last seq up to p_through such that every row from p_after to it is older than p_age and under no hold.';
