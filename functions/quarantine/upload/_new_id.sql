create or replace function quarantine._new_id()
returns uuid
language plpgsql
as $$
declare
    v_micros bigint := (extract(epoch from clock_timestamp()) * 1000000)::bigint;
begin
    return (
        lpad(to_hex(v_micros / 1000), 12, '0') || '7' || lpad(to_hex(v_micros % 1000 * 4), 3, '0')
        || right(replace(gen_random_uuid()::text, '-', ''), 16)
    )::uuid;
end;
$$;

comment on function quarantine._new_id is
'A version 7 UUID with the microseconds in it, so that the order of ids is the order of uploads.';
