create or replace function quarantine._next_recheck(
    p_scanned_at timestamptz,
    p_checked_at timestamptz
)
returns timestamptz
language sql
stable
as $$
    select min(p_scanned_at + age)
    from quarantine.policy, unnest(recheck_after) as age
    where p_checked_at is null or p_scanned_at + age > p_checked_at;
$$;

comment on function quarantine._next_recheck is
'When a file is next due for a recheck, or null if it has had its last. One late recheck stands for all that are '
'overdue.';
