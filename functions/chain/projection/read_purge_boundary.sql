create or replace function chain.read_purge_boundary(
    p_instance_id uuid,
    p_epoch int,
    p_shard int
)
returns table (
    seq bigint,
    hash text
)
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select purged_through, encode(purged_hash, 'hex') from chain.heads
    where (instance_id, epoch, shard) = (p_instance_id, p_epoch, p_shard) and purged_hash is not null;
$$;

comment on function chain.read_purge_boundary(uuid, int, int) is
'The last purged seq of a shard and its hash, where verification starts. No row if nothing was purged.';
