-- A hold can keep rows of an old epoch while a later one is purged. The feed has no gaps, so it starts after those.
create or replace function chain._feed_start(
    p_tenant text
)
returns text
language sql
stable
as $$
    select chain._feed_cursor(
        p_tenant, heads.instance_id, heads.epoch,
        string_agg(chain._feed_mark_at(heads, purged.through), '' order by heads.shard)
    )
    from chain._feed_epochs() as listed
    join chain.heads on (heads.instance_id, heads.epoch) = ((listed.epoch).instance_id, (listed.epoch).epoch)
    cross join lateral (
        select least(heads.seq, (
            select seq - 1 from chain._retained()
            where (family, instance_id, epoch, shard) = (heads.family, heads.instance_id, heads.epoch, heads.shard)
            order by seq
            limit 1
        ))
    ) as purged (through)
    group by listed.rank, heads.instance_id, heads.epoch
    order by case when max(purged.through) > 0 then listed.rank end desc nulls last, listed.rank
    limit 1;
$$;

comment on function chain._feed_start(text) is
'The cursor of the oldest place after which nothing has been purged. Null before genesis.';
