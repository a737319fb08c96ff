create or replace function chain._operators_tenant()
returns text
language sql
immutable
as $$
    select '_operators';
$$;

comment on function chain._operators_tenant() is
'The tenant of events about the installation. No real tenant can have this name, so no API key reads them.';
