create or replace function quarantine._scan_time(p_tenant text)
returns table (
    seconds float8,
    scans float8
)
language sql
stable
as $$
    select
        coalesce(sum(quarantine._faded(seconds, changed_at)), 0),
        coalesce(sum(quarantine._faded(scans, changed_at)), 0)
    from quarantine.scan_times
    where tenant = p_tenant and changed_at > now() - interval '2 minutes';
$$;

comment on function quarantine._scan_time is
'How much scanner time a tenant has had lately, and for how many scans.';
