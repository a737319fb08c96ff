-- Sorting an object's keys costs more than writing it, and the events of a batch, like the records of an array, mostly
-- share theirs. So the keys of the top two levels are sorted once, from a sample. Any other value goes the general way.
create or replace function chain._canonical_alike(p_values jsonb[])
returns text[]
language plpgsql
stable
set plan_cache_mode = force_generic_plan -- Planning on each call would cost a large share of the call.
as $$
declare
    v_count int := cardinality(p_values);
    v_sample jsonb := to_jsonb(array(select p_values[place] from generate_series(1, v_count, v_count / 12 + 1) place));
    v_outer record := chain._shared_keys(v_sample, 'strict $[*] ? (@.type() == "object")');
    v_inner record := chain._shared_keys(v_sample, 'strict $[*] ? (@.type() == "object").* ? (@.type() == "object")');
begin
    return array(
        select case when chain._has_only_keys(item, v_outer.keys) then '{' || array_to_string(array(
            select label || case when chain._has_only_keys(field, v_inner.keys) then '{' || array_to_string(array(
                select label || chain._canonical(value)
                from chain._members_by_keys(field, v_inner.keys, v_inner.labels) as members (label, value)
            ), ',') || '}' else chain._canonical(field) end
            from chain._members_by_keys(item, v_outer.keys, v_outer.labels) as fields (label, field)
        ), ',') || '}' else chain._canonical(item) end
        from unnest(p_values) as item
    );
end;
$$;

comment on function chain._canonical_alike(jsonb[]) is
'The canonical text of each value, in order. It is quick for many objects with the same keys.';
