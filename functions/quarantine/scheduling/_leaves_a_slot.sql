create or replace function quarantine._leaves_a_slot(p_tenant text)
returns boolean
language plpgsql
stable
as $$
begin
    return quarantine._has_several_tenants()
        and (select scans < 50 or seconds / scans > 0.05 from quarantine._scan_time(p_tenant));
end;
$$;

comment on function quarantine._leaves_a_slot is
'Whether a tenant that has a slot must leave a worker''s last one to others. A stream of scans under 50 ms need not, '
'since it frees a slot in a moment.';
