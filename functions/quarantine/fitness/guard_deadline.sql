create or replace function quarantine.guard_deadline(p_deadline interval)
returns void
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    if not quarantine.deadline_fits(p_deadline) then
        raise exception 'scan_deadline (%) must be shorter than the policy''s lease (%)', p_deadline,
            (select lease from quarantine.policy)
            using errcode = 'LZ901', hint = 'Lower LAZARETTO_SCAN_DEADLINE, or raise the lease.';
    end if;
end;
$$;

comment on function quarantine.guard_deadline is
'Called as a worker starts. Refuses a deadline that would let a scan outlast its lease.';
