create or replace function quarantine._name_of(
    p_tenant text,
    p_actor text
)
returns text
language sql
stable
as $$
    select name from quarantine.people where tenant = p_tenant and actor = p_actor;
$$;

comment on function quarantine._name_of is
'The name under which an actor last used the console, or null.';
