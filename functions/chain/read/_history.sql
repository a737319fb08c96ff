create or replace function chain._history(
    p_family text,
    p_tenant text,
    p_resource text
)
returns setof jsonb
language sql
stable
as $$
    select chain._event_json(event, anchored_through)
    from chain._retained() as event left join chain._anchored(p_family) using (instance_id, epoch, shard)
    where (resource, tenant, family) = (p_resource, p_tenant, p_family)
    union all
    select chain._event_json(jsonb_populate_record(null::chain.events, to_jsonb(staged) || jsonb_build_object(
        'event_type', payload -> 'type',
        'actor', payload -> 'actor',
        'resource', p_resource,
        'occurred_at', received_at
    )), null) || '{"position": null}'
    from chain.staged
    where (payload ->> 'resource', tenant, family) = (p_resource, p_tenant, p_family);
$$;

comment on function chain._history(text, text, text) is
'Every event about one resource, in no order. Those that are still staged have no position or hash yet.';
