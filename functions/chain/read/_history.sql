create or replace function chain._history(
    p_family text,
    p_tenant text,
    p_resource text,
    p_cursor text default null,
    p_limit int default null
)
returns setof jsonb
language plpgsql
stable
as $$
declare
    v_after timestamptz;
    v_after_id uuid;
begin
    select coalesce(occurred_at, '-infinity'), event_id into v_after, v_after_id from chain._parse_cursor(p_cursor);
    return query
    select chain._event_json(event, anchored_through)
        || case when (event).seq is null then '{"position": null}' else '{}' end::jsonb
    from (
        (
            select log as event from chain._all_events() as log
            where (resource, tenant, family) = (p_resource, p_tenant, p_family)
                and occurred_at >= v_after and (occurred_at, event_id) > (v_after, v_after_id)
            order by occurred_at, event_id
            limit p_limit
        )
        union all
        select jsonb_populate_record(null::chain.events, to_jsonb(waiting) || jsonb_build_object(
            'event_type', payload -> 'type',
            'actor', payload -> 'actor',
            'resource', p_resource,
            'occurred_at', received_at
        ))
        from (
            select * from chain.staged
            where (payload ->> 'resource', tenant, family) = (p_resource, p_tenant, p_family)
                and (received_at, event_id) > (v_after, v_after_id)
            order by received_at, event_id
            limit p_limit
        ) as waiting
    ) as events
    left join chain._anchored_seqs(p_family)
        on (instance_id, epoch, shard) = ((event).instance_id, (event).epoch, (event).shard)
    order by (event).occurred_at, (event).event_id
    limit p_limit;
end;
$$;

comment on function chain._history(text, text, text, text, int) is
'The events about one resource after a cursor, oldest first. Those that are still staged have no position or hash yet.';
