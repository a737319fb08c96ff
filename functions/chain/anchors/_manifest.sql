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
        'version', version,
        'kind', case
            when p_instance.anchor_seq = 0 then 'genesis'
            when closes then 'epoch_closure'
            when erasure.record_sha256 is not null then 'erasure'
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
        'issued_at', chain._utc(p_issued_at)
    ) || jsonb_strip_nulls(jsonb_build_object(
        'recovery_token', case version when 1 then p_instance.recovery_token end,
        'recovery_token_sha256', case version when 2 then chain._digest(p_instance.recovery_token::text) end,
        'trees', case version when 2 then chain._trees_json(p_instance) end,
        'next_shard_count', case when closes then (chain._local_family(p_instance.family)).shard_count end,
        'erasure_sha256', encode(erasure.record_sha256, 'hex'),
        'boundaries', proposed.boundaries,
        'succeeds', case p_instance.anchor_seq when 0 then p_instance.succeeds end
    ))
    from chain._current_epoch(p_instance.instance_id) as epoch
    cross join chain._manifest_version() as version
    cross join lateral (
        select epoch.state = 'closing' and p_boundary_kind is distinct from 'periodic_tip'
    ) as step (closes)
    left join chain.proposed_boundaries as proposed
        on (proposed.instance_id, proposed.kind) = (epoch.instance_id, p_boundary_kind) and epoch.state = 'active'
    left join chain.erasure_records as erasure
        on erasure.instance_id = epoch.instance_id and erasure.anchor_seq is null and p_boundary_kind = 'erasure'
        and epoch.state = 'active';
$$;

comment on function chain._manifest(chain.instances, jsonb, timestamptz, text) is
'The next manifest of an instance, over the given tips, with the boundaries or the erasure that wait for that kind.';
