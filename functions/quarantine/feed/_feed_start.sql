-- It starts at the newest epoch that was purged, even if a hold kept older events, and
-- after any epoch that lost a head in a breach.
create or replace function quarantine._feed_start(p_tenant text, p_family text)
returns text
language sql
stable
as $$
    with starts as (
        select listed.rank, (listed.epoch).*, oldest.*
        from quarantine._feed_epochs(p_family) as listed
        cross join lateral (
            select
                string_agg(quarantine._shard_position_at(heads, purged.through), '' order by heads.shard) as positions,
                count(*) as head_count,
                max(purged.through) > 0 as is_purged
            from chain.heads
            cross join least(heads.seq, (
                select seq - 1 from chain._all_events()
                where (family, instance_id, epoch, shard) = (heads.family, heads.instance_id, heads.epoch, heads.shard)
                order by seq
                limit 1
            )) as purged (through)
            where (heads.instance_id, heads.epoch) = ((listed.epoch).instance_id, (listed.epoch).epoch)
        ) as oldest
    )
    select quarantine._feed_cursor(p_tenant, instance_id, epoch, positions)
    from starts
    where rank > all(select rank from starts where head_count <> shard_count)
    order by case when is_purged then rank end desc nulls last, rank
    limit 1;
$$;

comment on function quarantine._feed_start is
'The cursor from which the feed has no gaps. Null if there is none yet, as before genesis.';
