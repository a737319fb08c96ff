create or replace function quarantine._faded(
    p_amount float8,
    p_since timestamptz
)
returns float8
language sql
stable
as $$
    select p_amount * 0.5 ^ least(greatest(extract(epoch from now() - p_since)::float8 / 15, 0), 50);
$$;

comment on function quarantine._faded is
'What is left of an amount of scanner time, which counts half as much every 15 seconds.';
