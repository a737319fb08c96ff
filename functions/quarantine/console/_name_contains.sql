create or replace function quarantine._name_contains(
    p_name text,
    p_part text
)
returns boolean
language sql
immutable
as $$
    select strpos(lower(p_name), p_part) > 0;
$$;

comment on function quarantine._name_contains is
'Whether a name contains the lower-case text.';
