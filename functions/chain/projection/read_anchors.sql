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
set jit = off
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
        'chained_hashes', array(
            select encode((chain._event_at(
                anchors.family, anchors.instance_id, anchors.epoch, tip.ordinality::int - 1, tip.seq::bigint
            )).event_hash, 'hex')
            from jsonb_path_query(anchors.manifest, '$.tips[*].seq ? (@ >= 0 && @ < 1e18)') with ordinality as tip (seq)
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
the chain has at its tips.';
