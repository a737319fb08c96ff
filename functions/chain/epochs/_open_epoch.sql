create or replace function chain._open_epoch(p_epoch chain.epochs)
returns void
language sql
as $$
    insert into chain.epochs select p_epoch.*;
    insert into chain.heads (family, instance_id, epoch, shard, hash)
    select p_epoch.family, p_epoch.instance_id, p_epoch.epoch, shard, chain._origin_hash(p_epoch, shard)
    from generate_series(0, p_epoch.shard_count - 1) as shard;
$$;

comment on function chain._open_epoch(chain.epochs) is
'Adds an epoch, with a head at the origin of each shard.';
