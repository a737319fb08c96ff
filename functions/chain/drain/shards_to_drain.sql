create or replace function chain.shards_to_drain(
    p_from_id bigint default 0
)
returns table (
    family text,
    shard int,
    first_id bigint
)
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
set enable_seqscan = off
set enable_bitmapscan = off
set plan_cache_mode = force_generic_plan
set jit = off
as $$
begin
    return query
    select epochs.family, numbered.shard, oldest.id
    from chain.epochs
    cross join generate_series(0, epochs.shard_count - 1) as numbered (shard)
    cross join lateral (
        select id from chain.staged
        where staged.family = epochs.family and id >= p_from_id and route % epochs.shard_count = numbered.shard
        order by id
        limit 1
    ) as oldest
    where epochs.state = 'active';
end;
$$;

comment on function chain.shards_to_drain(bigint) is
'The shards of active epochs that have staged events from an id on, each with the id of its oldest. Starting later
than 0 skips drained rows that vacuum has not removed, and also any that were committed late.';
