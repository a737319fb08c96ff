create or replace function quarantine._has_several_tenants()
returns boolean
language plpgsql
stable
as $$
begin
    return (select count(*) from (select from quarantine.tenants order by name limit 2) as first_two) = 2;
end;
$$;

comment on function quarantine._has_several_tenants is
'Whether anyone could have to take turns.';
