create or replace function chain._has_only_keys(
    p_value jsonb,
    p_keys text[]
)
returns boolean
language sql
immutable
as $$
    select case when jsonb_typeof(p_value) = 'object' then p_value - p_keys = '{}' else false end;
$$;

comment on function chain._has_only_keys(jsonb, text[]) is
'Whether a value is an object with no keys but these.';
