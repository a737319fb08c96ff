create or replace function chain._canonical_container(p_value jsonb)
returns text
language plpgsql
immutable
strict
as $$
declare
    v_items text[];
begin
    if jsonb_typeof(p_value) = 'object' then
        v_items := array(select label || chain._canonical(value) from chain._members(p_value));
        return '{' || array_to_string(v_items, ',') || '}';
    elsif p_value = '[]' then
        return '[]';
    end if;
    v_items := chain._canonical_each(array(select jsonb_array_elements(p_value)));
    return '[' || array_to_string(v_items, ',') || ']';
end;
$$;

comment on function chain._canonical_container(jsonb) is
'The RFC 8785 text of an object or an array.';
