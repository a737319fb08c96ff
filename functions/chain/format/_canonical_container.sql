create or replace function chain._canonical_container(
    p_value jsonb
)
returns text
language plpgsql
immutable
strict
as $$
declare
    v_items text[] := array[]::text[];
    v_item jsonb;
begin
    if jsonb_typeof(p_value) = 'object' then
        v_items := array(select label || chain._canonical(value) from chain._members(p_value));
        return '{' || array_to_string(v_items, ',') || '}';
    end if;
    for v_index in 0 .. jsonb_array_length(p_value) - 1 loop
        v_item := p_value -> v_index;
        v_items := v_items || chain._canonical(v_item);
    end loop;
    return '[' || array_to_string(v_items, ',') || ']';
end;
$$;

comment on function chain._canonical_container(jsonb) is
'The RFC 8785 text of an object or an array.';
