create or replace function quarantine.guard_deadline(p_deadline interval)
returns void
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_lease interval := (select lease from quarantine.policy);
begin
    if p_deadline >= v_lease then
        raise exception 'scan_deadline (%) must be shorter than the policy''s lease (%)', p_deadline, v_lease
            using errcode = 'LZ901', hint = 'Lower LAZARETTO_SCAN_DEADLINE, or raise the lease.';
    end if;
end;
$$;

comment on function quarantine.guard_deadline is
'Called as a worker starts. Refuses a deadline that would let a scan outlast its lease.';
