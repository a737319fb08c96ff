create or replace function chain._new_event_id()
returns uuid
language sql
as $$
    select encode(set_bit(set_bit(overlay(
        uuid_send(gen_random_uuid())
        placing substr(int8send((date_part('epoch', clock_timestamp()) * 1000)::bigint), 3) from 1
    ), 52, 1), 53, 1), 'hex')::uuid;
$$;

comment on function chain._new_event_id() is
'A version 7 UUID. It starts with the time, so that new ids stay together in an index.';
