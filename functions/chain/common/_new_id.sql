-- The clock counts in 4096ths of a millisecond, whose last three hexadecimal digits go after the version.
create or replace function chain._new_id()
returns uuid
language sql
as $$
    select (
        overlay(
            lpad(to_hex((date_part('epoch', clock_timestamp()) * 4096000)::bigint), 15, '0') placing '7' from 13 for 0
        ) || encode(substr(uuid_send(gen_random_uuid()), 9), 'hex')
    )::uuid;
$$;

comment on function chain._new_id() is
'A version 7 UUID. Ids sort by the microsecond in which they were made, and so stay together in an index.';
