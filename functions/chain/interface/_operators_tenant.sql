create or replace function chain._operators_tenant()
returns text
language sql
immutable
as $$
    select '_operators';
$$;

comment on function chain._operators_tenant() is
'The tenant of events that may name any tenant or its resources. No real tenant can have this name, or a key for it.';
