create or replace function quarantine._removal_time(
    p_tenant text,
    p_cause text,
    p_queued_at timestamptz
)
returns timestamptz
language sql
stable
as $$
    select p_queued_at + case p_cause when 'infected' then keep_infected when 'error' then keep_error else '0' end
    from quarantine._policy_of(p_tenant);
$$;

comment on function quarantine._removal_time is
'When bytes that were queued for this cause may go. Null is never.';
