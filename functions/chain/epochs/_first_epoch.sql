create or replace function chain._first_epoch(p_instance chain.instances)
returns chain.epochs
language sql
stable
as $$
    select
        p_instance.instance_id, 1, family, 'installing', shard_count, 1, 1, decode(repeat('00', 32), 'hex')::chain.hash
    from chain.families where family = p_instance.family;
$$;

comment on function chain._first_epoch(chain.instances) is
'The epoch that an instance begins with, which waits for its confirmed genesis.';
