-- Sorting an object's keys costs more than writing it, and the events of a batch mostly share theirs. So the keys of
-- the top two levels are sorted once, from a sample, and an object with any other key takes the general way.
create or replace function chain._canonical_payloads(
    p_rows chain.staged[]
)
returns text[]
language plpgsql
stable
set jit = off
set plan_cache_mode = force_generic_plan
as $$
declare
    v_sample jsonb := to_jsonb(array(select payload from unnest(p_rows[:8])));
    v_outer record := chain._shared_keys(v_sample);
    v_inner record := chain._shared_keys(jsonb_path_query_array(v_sample, '$[*].* ? (@.type() == "object")'));
begin
    return array(
        select case when chain._has_only(payload, v_outer.keys) then '{' || array_to_string(array(
            select label || case when chain._has_only(field, v_inner.keys) then '{' || array_to_string(array(
                select label || chain._canonical(value)
                from chain._pick(field, v_inner.keys, v_inner.labels) as members (label, value)
            ), ',') || '}' else chain._canonical(field) end
            from chain._pick(payload, v_outer.keys, v_outer.labels) as fields (label, field)
        ), ',') || '}' else chain._canonical(payload) end
        from unnest(p_rows)
    );
end;
$$;

comment on function chain._canonical_payloads(chain.staged[]) is
'The canonical text of each row''s payload, in order.';
