create or replace function chain._shards_with_rows(p_family text)
returns table (
    instance_id uuid,
    epoch int,
    shard int
)
language sql
stable
as $$
    with recursive shards as (
        (
            select log.instance_id, log.epoch, log.shard from chain.event_log as log
            where log.family = p_family
            order by 1, 2, 3 limit 1
        )
        union all
        select following.* from shards cross join lateral (
            select log.instance_id, log.epoch, log.shard from chain.event_log as log
            where log.family = p_family
                and (log.instance_id, log.epoch, log.shard, log.seq)
                > (shards.instance_id, shards.epoch, shards.shard, 9223372036854775807)
            order by 1, 2, 3 limit 1
        ) as following
    )
    select * from shards limit 100000;
$$;

comment on function chain._shards_with_rows(text) is
'Every shard that has a row of the family, found by a skip scan of the primary key.';
