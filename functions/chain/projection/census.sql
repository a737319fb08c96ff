create or replace function chain.census(p_family text)
returns jsonb
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select jsonb_build_object(
        'anchor_seq', instances.anchor_seq,
        'pruned_through', instances.pruned_through,
        'newest_anchor_seq', (
            select coalesce(max(seq), 0) from chain.anchors where instance_id = instances.instance_id
        ),
        'purge_anchor_seq', (chain._newest_anchor(instances.instance_id, 'purge_boundary')).seq,
        'epochs', array(
            select to_jsonb(epochs) || jsonb_build_object(
                'opened_from', encode(opened_from, 'hex'),
                'closure_seq', closure.seq,
                'closure_hash', encode(closure.manifest_hash, 'hex')
            )
            from chain.epochs
            left join chain.anchors as closure
                on (closure.instance_id, closure.epoch) = (epochs.instance_id, epochs.epoch)
                and closure.kind = 'epoch_closure'
            where epochs.instance_id = instances.instance_id order by epochs.epoch
        ),
        'heads', array(
            select to_jsonb(heads) || jsonb_build_object(
                'hash', encode(hash, 'hex'), 'purged_hash', encode(purged_hash, 'hex')
            )
            from chain.heads where family = p_family or instance_id = instances.instance_id
        ),
        'segments', array(
            select to_jsonb(segment) || jsonb_build_object(
                'first_live', live.first_seq,
                'last_archived', archive.last_seq,
                'first_seq', least(live.first_seq, archive.first_seq),
                'last_seq', greatest(live.last_seq, archive.last_seq),
                'last_hash', encode((chain._event_at(
                    p_family, segment.instance_id, segment.epoch, segment.shard,
                    greatest(live.last_seq, archive.last_seq)
                )).event_hash, 'hex')
            )
            from chain._shards_with_rows(p_family) as segment
            cross join lateral (
                select min(seq) as first_seq, max(seq) as last_seq from chain.events
                where family = p_family
                    and (instance_id, epoch, shard) = (segment.instance_id, segment.epoch, segment.shard)
            ) as live
            cross join lateral (
                select min(seq) as first_seq, max(seq) as last_seq from chain.archived_events
                where family = p_family
                    and (instance_id, epoch, shard) = (segment.instance_id, segment.epoch, segment.shard)
            ) as archive
        )
    )
    from chain._instance(p_family) as instances;
$$;

comment on function chain.census(text) is
'In one snapshot: a family''s epochs and heads, and the first and last seq of each shard that has rows.';
