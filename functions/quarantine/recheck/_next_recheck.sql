create or replace function quarantine._next_recheck(
    p_tenant text,
    p_scanned_at timestamptz,
    p_checked_at timestamptz
)
returns timestamptz
language plpgsql
stable
as $$
begin
    return (
        select min(p_scanned_at + age)
        from unnest((quarantine._policy_of(p_tenant)).recheck_after) as age
        where p_checked_at is null or p_scanned_at + age > p_checked_at
    );
end;
$$;

comment on function quarantine._next_recheck is
'When a file is next due for a recheck, or null if it has had its last. One late recheck stands for all that are '
'overdue.';
