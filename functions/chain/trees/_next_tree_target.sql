create or replace function chain._next_tree_target(p_instance chain.instances)
returns chain.tree_targets
language sql
stable
as $$
    select
        p_instance.instance_id,
        p_instance.anchor_seq + 1,
        jsonb_agg(jsonb_build_object('seq', heads.seq, 'hash', encode(hash, 'hex')) order by shard)
            filter (where heads.epoch = latest.epoch),
        jsonb_agg(jsonb_build_object(
            'epoch', heads.epoch, 'shard', shard, 'seq', purged_through, 'hash', encode(purged_hash, 'hex')
        ) order by heads.epoch, shard) filter (where newest.seq is null and purged_through > 0),
        coalesce(jsonb_agg(jsonb_build_object(
            'epoch', heads.epoch, 'shard', shard, 'after', covered.seq, 'through', heads.seq
        ) order by heads.epoch, shard) filter (where heads.seq > covered.seq), '[]'),
        statement_timestamp()
    from chain.heads
    cross join chain._current_epoch(p_instance.instance_id) as latest
    left join chain.anchors as newest
        on (newest.instance_id, newest.seq) = (p_instance.instance_id, p_instance.anchor_seq) and manifest ? 'trees'
    cross join lateral (
        select case
            when newest.seq is null then purged_through
            when heads.epoch < newest.epoch then heads.seq
            when heads.epoch = newest.epoch then (newest.manifest -> 'tips' -> shard ->> 'seq')::bigint
            else 0
        end
    ) as covered (seq)
    where heads.instance_id = p_instance.instance_id;
$$;

comment on function chain._next_tree_target is
'The heads as they are now, and what lies between the trees and them. The first trees take in every event that is '
'kept.';
