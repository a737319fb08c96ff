create or replace function quarantine._new_id()
returns uuid
language sql
as $$
    select (
        lpad(to_hex(micros / 1000), 12, '0') || '7' || lpad(to_hex(micros % 1000 * 4), 3, '0')
        || right(replace(gen_random_uuid()::text, '-', ''), 16)
    )::uuid
    from (select (extract(epoch from clock_timestamp()) * 1000000)::bigint) as clock (micros);
$$;

comment on function quarantine._new_id is
'A version 7 UUID with the microseconds in it, so that the order of ids is the order of uploads.';
