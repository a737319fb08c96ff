create or replace function chain._erasable_events(p_tenant text)
returns table (
    family text,
    event_id uuid,
    event_type text,
    actor text,
    resource text,
    received_at timestamptz,
    payload jsonb,
    is_sealed boolean
)
language sql
stable
as $$
    select family, event_id, event_type, actor, resource, received_at, payload, sealed_at is not null
    from (
        select instance_id, family, tenant, event_id, event_type, actor, resource, received_at, payload
        from chain._all_events() where formula_version > 0
        union all
        select
            null, family, tenant, event_id, coalesce(payload ->> 'type', payload ->> 'action'), payload ->> 'actor',
            payload ->> 'resource', received_at, payload
        from (
            select family, tenant, event_id, received_at, payload from chain.staged
            union all
            select family, tenant, event_id, received_at, payload from chain.parked
        ) as waiting
    ) as events
    join chain.families using (family)
    left join chain.instances using (instance_id, family)
    where tenant = p_tenant and chain._tree_of(internal, tenant, event_type, payload) = p_tenant;
$$;

comment on function chain._erasable_events is
'A tenant''s own whole events, whether chained, staged or parked. Those of a sealed instance can never be erased.';
