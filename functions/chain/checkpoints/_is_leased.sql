-- If a lease ends more than its length from now, the clock was set back. It counts as over. That is safe, because
-- whoever takes it gets a new token, and the old holder's writes then fail.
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
