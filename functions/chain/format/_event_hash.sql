-- The envelope is written out in canonical order, so that nothing is sorted while a head is locked.
create or replace function chain._event_hash(
    p_instance_id uuid,
    p_family text,
    p_epoch int,
    p_shard int,
    p_seq bigint,
    p_source text,
    p_tenant text,
    p_submitter text,
    p_event_id uuid,
    p_received_at timestamptz,
    p_previous_hash bytea,
    p_canonical_payload text
)
returns bytea
language sql
stable
as $$
    select sha256(convert_to(
        '{"domain":"lazaretto.event","epoch":' || p_epoch::text
        || ',"event_id":"' || p_event_id::text
        || '","family":' || to_json(p_family)::text
        || ',"instance":"' || p_instance_id::text
        || '","payload":' || p_canonical_payload
        || ',"previous_hash":"' || encode(p_previous_hash, 'hex')
        || '","received_at":"' || chain._utc(p_received_at)
        || '","seq":' || p_seq::text
        || ',"shard":' || p_shard::text
        || ',"source":' || to_json(p_source)::text
        || ',"submitter":' || to_json(p_submitter)::text
        || ',"tenant":' || to_json(p_tenant)::text
        || ',"version":1}',
        'UTF8'
    ));
$$;

comment on function chain._event_hash(uuid, text, int, int, bigint, text, text, text, uuid, timestamptz, bytea, text) is
'Formula version 1: the hash of an event.';
