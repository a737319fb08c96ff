create or replace function chain.read_anchors(
    p_instance_id uuid,
    p_from_seq bigint,
    p_limit int
)
returns setof jsonb
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select to_jsonb(anchors) || jsonb_build_object(
        'manifest_hash', encode(anchors.manifest_hash, 'hex'),
        'key_valid_from', signing_keys.valid_from,
        'key_valid_until', signing_keys.valid_until,
        'topology', to_jsonb(epochs) || jsonb_build_object('opened_from', encode(epochs.opened_from, 'hex')),
        'written', exists (
            select from chain.anchor_attempts as attempt
            where (attempt.instance_id, attempt.seq, attempt.outcome) = (anchors.instance_id, anchors.seq, 'written')
                and attempt.object_version is not distinct from anchors.object_version
        ),
        'chained', array(
            select jsonb_build_object('purged_through', coalesce(heads.purged_through, 0), 'hash', encode(
                chain._hash_at(anchors.family, anchors.instance_id, mark.epoch, mark.shard, mark.seq), 'hex'
            ))
            from (
                select 1, ordinality, anchors.epoch, ordinality::int - 1, tip::bigint
                from jsonb_path_query(anchors.manifest, '$.tips[*].seq ? (@ >= 0 && @ < 1e18)') with ordinality as tip
                union all
                select 2, ordinality, (value ->> 'epoch')::int, (value ->> 'shard')::int, (value ->> 'seq')::bigint
                from jsonb_array_elements(anchors.manifest -> 'boundaries') with ordinality
            ) as mark (part, place, epoch, shard, seq)
            left join chain.heads
                on (heads.instance_id, heads.epoch, heads.shard) = (anchors.instance_id, mark.epoch, mark.shard)
            order by mark.part, mark.place
        )
    )
    from chain.anchors
    left join chain.signing_keys using (key_id)
    left join chain.epochs using (instance_id, epoch)
    where anchors.instance_id = p_instance_id and anchors.seq >= p_from_seq
    order by anchors.seq
    limit least(p_limit, 1000);
$$;

comment on function chain.read_anchors(uuid, bigint, int) is
'Anchors from a seq on, for the verifier, each with its epoch, its key''s window, its attempts and the hashes that
the chain has at its tips and then its boundaries.';
