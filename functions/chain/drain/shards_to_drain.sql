create or replace function chain.shards_to_drain(p_from_id bigint default 0)
returns table (
    family text,
    shard int,
    first_id bigint
)
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
set enable_seqscan = off -- A plan cached while chain.staged was small would go on reading every row.
set jit = off -- The cost of a disabled scan would trigger JIT.
set enable_bitmapscan = off -- A bitmap scan would read and sort the whole backlog.
as $$
begin
    return query
    select epochs.family, numbered.shard, oldest.id
    from chain.epochs
    -- Skip the dead rows at the start of the index once for the family, and not again for each shard.
    cross join lateral (
        select id from chain.staged where staged.family = epochs.family and id >= p_from_id order by id limit 1
    ) as start
    cross join generate_series(0, epochs.shard_count - 1) as numbered (shard)
    cross join lateral (
        select id from chain.staged
        where staged.family = epochs.family and id >= start.id and route % epochs.shard_count = numbered.shard
        order by id
        limit 1
    ) as oldest
    where epochs.state = 'active';
end;
$$;

comment on function chain.shards_to_drain(bigint) is
'The shards of active epochs that have staged events from an id on, each with the id of its oldest. Starting later
than 0 skips drained rows that vacuum has not removed, and also any that were committed late.';
