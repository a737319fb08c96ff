create or replace function chain._manifest(
    p_instance chain.instances,
    p_tips jsonb,
    p_issued_at timestamptz,
    p_boundary_kind text default null
)
returns jsonb
language sql
stable
as $$
    select jsonb_build_object(
        'domain', 'lazaretto.manifest',
        'version', 1,
        'kind', case
            when p_instance.anchor_seq = 0 then 'genesis'
            when epoch.state = 'closing' then 'epoch_closure'
            else coalesce(proposed.kind, 'periodic_tip')
        end,
        'seq', p_instance.anchor_seq + 1,
        'instance', p_instance.instance_id,
        'family', p_instance.family,
        'source', (chain._local_family(p_instance.family)).source,
        'epoch', epoch.epoch,
        'formula_version', epoch.formula_version,
        'routing_version', epoch.routing_version,
        'shard_count', epoch.shard_count,
        'tips', p_tips,
        'previous_hash', coalesce((
            select encode(manifest_hash, 'hex') from chain.anchors
            where instance_id = p_instance.instance_id and seq = p_instance.anchor_seq
        ), repeat('0', 64)),
        'recovery_token', p_instance.recovery_token,
        'issued_at', chain._utc(p_issued_at)
    ) || jsonb_strip_nulls(jsonb_build_object(
        'next_shard_count',
        case epoch.state when 'closing' then (chain._local_family(p_instance.family)).shard_count end,
        'boundaries', proposed.boundaries,
        'succeeds', case p_instance.anchor_seq when 0 then p_instance.succeeds end
    ))
    from chain._current_epoch(p_instance.instance_id) as epoch
    left join chain.proposed_boundaries as proposed
        on (proposed.instance_id, proposed.kind) = (epoch.instance_id, p_boundary_kind) and epoch.state = 'active';
$$;

comment on function chain._manifest(chain.instances, jsonb, timestamptz, text) is
'Manifest version 1: the next anchor of an instance, over the given tips, with the proposed boundaries of that kind.';
