create or replace function quarantine.deadline_fits(p_deadline interval)
returns boolean
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    return p_deadline < (select lease from quarantine.policy);
end;
$$;

comment on function quarantine.deadline_fits is
'Whether a pass with this deadline ends before its claim does.';
