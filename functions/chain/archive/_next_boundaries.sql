create or replace function chain._next_boundaries(
    p_family chain.families,
    p_kind text,
    p_last chain.anchors
)
returns table (
    boundaries jsonb,
    advance numeric
)
language sql
stable
as $$
    select
        jsonb_agg(jsonb_build_object('epoch', epoch, 'shard', shard, 'seq', reach.seq, 'hash', encode(
            chain._hash_at(family, instance_id, epoch, shard, reach.seq), 'hex'
        )) order by epoch, shard),
        sum(reach.seq - anchored.seq)
    from chain.heads
    join chain.epochs using (family, instance_id, epoch)
    cross join chain._boundary_seq(p_last, heads) as anchored (seq)
    cross join greatest(anchored.seq, case p_kind
        when 'archive_watermark' then archived_through
        -- The verifier rehashes these rows before it confirms the anchor, and later anchors wait, so the step is
        -- limited.
        else chain._last_expired_seq(
            heads, purged_through, least(archived_through, purged_through + 100000 / shard_count),
            chain._purge_age(p_family)
        )
    end) as reach (seq)
    where instance_id = (chain._instance(p_family.family)).instance_id and reach.seq > 0;
$$;

comment on function chain._next_boundaries(chain.families, text, chain.anchors) is
'How far each shard is archived, or could be purged, and how many rows that is past the last such anchor.';
