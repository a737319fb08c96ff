create or replace function chain._queued_events(p_family text)
returns table (
    erasure_id uuid,
    record_sha256 bytea,
    event chain.events,
    obstacle text
)
language sql
stable
as $$
    select queue.erasure_id, queue.record_sha256, event, chain._erasure_obstacle(
        p_family, queue.tenant, event.resource, event.received_at
    )
    from chain.erasure_queue as queue
    left join lateral chain._find_event(p_family, queue.tenant, queue.event_id) as event on true
    where queue.family = p_family;
$$;

comment on function chain._queued_events is
'A family''s events that wait to be erased, with what now forbids it. One that is not chained is null.';
