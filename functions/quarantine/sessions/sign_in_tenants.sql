create or replace function quarantine.sign_in_tenants()
returns text[]
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select array(select name from quarantine.tenants where client_id is not null order by name limit 2);
$$;

comment on function quarantine.sign_in_tenants is
'Up to two tenants that have a provider: enough to tell whether the sign-in page must ask which.';
