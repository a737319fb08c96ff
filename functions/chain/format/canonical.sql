create or replace function chain.canonical(p_value jsonb)
returns text
language plpgsql
immutable
strict
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    return chain._canonical(p_value);
exception when numeric_value_out_of_range or statement_too_complex then
    raise exception 'that JSON has no canonical form'
        using errcode = 'LC007', hint = 'It holds a number beyond the largest double, or nests too deep.';
end;
$$;

comment on function chain.canonical(jsonb) is
'The RFC 8785 (JCS) text of a value. Numbers are rounded to a double, as the RFC says, and not refused.';
