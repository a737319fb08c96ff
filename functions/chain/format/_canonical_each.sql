create or replace function chain._canonical_each(p_values jsonb[])
returns text[]
language plpgsql
stable
as $$
declare
    v_texts text[] := array[]::text[];
    v_value jsonb;
begin
    if cardinality(p_values) >= 6 and jsonb_typeof(p_values[1]) = 'object' then
        return chain._canonical_alike(p_values);
    end if;
    foreach v_value in array p_values loop
        v_texts := v_texts || chain._canonical(v_value);
    end loop;
    return v_texts;
end;
$$;

comment on function chain._canonical_each(jsonb[]) is
'The canonical text of each value, in order. See _canonical_alike for values that share their keys.';
