create or replace function chain.export_purged(p_family text)
returns setof text
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select jsonb_build_object(
        'gone', 'purged', 'instance', instance_id, 'epoch', epoch, 'shard', shard, 'seq', leaves.seq, 'tenant', tenant,
        'event_hash', encode(event_hash, 'hex')
    )::text
    from chain.heads
    join chain.trees using (instance_id)
    join chain.leaves using (tree_id, epoch, shard)
    where family = p_family and purged_through > 0 and leaves.seq <= purged_through
    order by instance_id, epoch, shard, leaves.seq;
$$;

comment on function chain.export_purged is
'The leaves of a family''s purged events as lines of its export, which needs them to work out the trees.';
