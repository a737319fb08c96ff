create or replace function chain.canonical(
    p_value jsonb
)
returns text
language sql
immutable
strict
security definer
set search_path = pg_catalog, pg_temp
as $$
    select chain._canonical(p_value);
$$;

comment on function chain.canonical(jsonb) is
'The RFC 8785 (JCS) text of a value. Numbers pass through a double, as the RFC says, with no fence.';
