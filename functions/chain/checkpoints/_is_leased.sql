-- A lease that ends further off than it is long was dated by a clock that has been set back since. Its token fences
-- the old holder, so taking it over is safe.
create or replace function chain._is_leased(
    p_until timestamptz,
    p_lease interval
)
returns boolean
language sql
as $$
    select (p_until > clock_timestamp() and p_until <= clock_timestamp() + p_lease) is true;
$$;

comment on function chain._is_leased(timestamptz, interval) is
'Whether a lease is running.';
