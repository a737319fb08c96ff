create or replace function quarantine._first_id_at(p_time timestamptz)
returns uuid
language sql
stable
as $$
    select rpad(lpad(to_hex(greatest(extract(epoch from p_time) * 1000, 0)::bigint), 12, '0'), 32, '0')::uuid;
$$;

comment on function quarantine._first_id_at is
'The lowest id that a file uploaded at this time or later can have, so that an index on ids serves for times.';
