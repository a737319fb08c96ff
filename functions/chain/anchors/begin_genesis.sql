create or replace function chain.begin_genesis()
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    with minted as (
        insert into chain.instances (family)
        select family from chain.families where family not in (select family from chain.instances)
        order by family
        on conflict do nothing
        returning instance_id, family
    ),
    opened as (
        insert into chain.epochs (instance_id, epoch, family, shard_count)
        select instance_id, 1, family, shard_count from minted join chain.families using (family)
        returning epochs as epoch
    )
    insert into chain.heads (family, instance_id, epoch, shard, hash)
    select (epoch).family, (epoch).instance_id, (epoch).epoch, shard, chain._origin_hash(epoch, shard)
    from opened cross join generate_series(0, (epoch).shard_count - 1) as shard;
end;
$$;

comment on function chain.begin_genesis() is
'Gives each new family an instance, a first epoch and its heads. The epoch waits for its confirmed genesis anchor.';
