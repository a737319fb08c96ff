create or replace function chain._route(p_event_id uuid)
returns bigint
language sql
immutable
as $$
    select ('x' || encode(
        substr(sha256('lazaretto.route.v1:'::bytea || uuid_send(p_event_id)), 1, 4), 'hex'
    ))::bit(32)::bigint;
$$;

comment on function chain._route(uuid) is
'Routing version 1. An event''s shard is this number modulo the epoch''s shard count.';
