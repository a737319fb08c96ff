create or replace function chain._hashed_json(p_event chain.events)
returns jsonb
language sql
stable
as $$
    select jsonb_build_object(
        'epoch', p_event.epoch,
        'shard', p_event.shard,
        'seq', p_event.seq,
        'source', p_event.source,
        'tenant', p_event.tenant,
        'submitter', p_event.submitter,
        'event_id', p_event.event_id,
        'received_at', chain._utc(p_event.received_at),
        'previous_hash', encode(p_event.previous_hash, 'hex'),
        'event_hash', encode(p_event.event_hash, 'hex'),
        'payload', p_event.payload
    );
$$;

comment on function chain._hashed_json is
'An event as a receipt or a tenant''s export has it: its hash, and what that covers.';
