create or replace function quarantine._claim_value(
    p_claims jsonb,
    p_name text
)
returns jsonb
language sql
immutable
as $$
    select coalesce(p_claims -> p_name, p_claims #> string_to_array(p_name, '.'));
$$;

comment on function quarantine._claim_value is
'A claim by its whole name (https://example.org/roles) or by a dotted path (realm_access.roles).';
