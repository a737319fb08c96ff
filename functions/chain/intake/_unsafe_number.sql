create or replace function chain._unsafe_number(p_value jsonb)
returns text
language plpgsql
immutable
as $$
declare
    v_step text;
    v_child jsonb;
    v_path text;
begin
    if jsonb_typeof(p_value) = 'number' then
        if abs(p_value::numeric) > 9007199254740991 then
            return '';
        end if;
        return case when chain._canonical(p_value)::numeric <> p_value::numeric then '' end;
    end if;

    -- Safe integers, and numbers of up to 9 + 6 digits, need no walk. What is no number fails each comparison.
    if not p_value @? 'strict $.** ? (@ != 0) ? (
        @.abs() > 9007199254740991 || (@.floor() != @ && (@.abs() >= 1e9 || (@ * 1e6).floor() != @ * 1e6))
    )' then
        return null;
    end if;

    for v_step, v_child in
        select key, value from jsonb_each(case when jsonb_typeof(p_value) = 'object' then p_value end)
        union all
        select (ordinality - 1)::text, value
        from jsonb_array_elements(case when jsonb_typeof(p_value) = 'array' then p_value end) with ordinality
    loop
        v_path := chain._unsafe_number(v_child);
        if v_path is not null then
            return chain._json_pointer(v_step) || v_path;
        end if;
    end loop;
    return null;
end;
$$;

comment on function chain._unsafe_number(jsonb) is
'The JSON Pointer of a number that a double cannot hold exactly, or null if there is none.';
