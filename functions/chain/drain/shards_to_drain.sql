create or replace function chain.shards_to_drain()
returns table (
    family text,
    shard int
)
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
set enable_seqscan = off
set enable_bitmapscan = off
set jit = off
as $$
begin
    return query
    select epochs.family, numbered.shard
    from chain.epochs
    cross join generate_series(0, epochs.shard_count - 1) as numbered (shard)
    where epochs.state = 'active' and (
        select true from chain.staged
        where staged.family = epochs.family and staged.route % epochs.shard_count = numbered.shard
        limit 1
    );
end;
$$;

comment on function chain.shards_to_drain() is
'The shards of active epochs that have staged events.';
