create or replace function chain._event_json(
    p_event chain.events,
    p_anchored_through bigint
)
returns jsonb
language plpgsql
stable
as $$
begin
    return jsonb_build_object(
        'event_id', p_event.event_id,
        'type', p_event.event_type,
        'actor', p_event.actor,
        'resource', p_event.resource,
        'occurred_at', chain._utc(p_event.occurred_at),
        'received_at', chain._utc(p_event.received_at),
        'submitter', p_event.submitter,
        'payload', p_event.payload,
        'position', chain._position(p_event.instance_id, p_event.family, p_event.epoch, p_event.shard, p_event.seq),
        'event_hash', encode(p_event.event_hash, 'hex'),
        'anchored', (p_event.seq <= p_anchored_through) is true
    );
end;
$$;

comment on function chain._event_json(chain.events, bigint) is
'A chained event as the API shows it.';
