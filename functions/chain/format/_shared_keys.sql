create or replace function chain._shared_keys(
    p_sample jsonb,
    p_objects jsonpath,
    out keys text[],
    out labels text[]
)
language plpgsql
stable
as $$
declare
    c_max_keys constant int := 32;
    v_objects jsonb := jsonb_path_query_array(p_sample, p_objects);
    v_union jsonb := '{}'::jsonb;
begin
    for v_index in 0 .. jsonb_array_length(v_objects) - 1 loop
        v_union := v_union || (v_objects -> v_index);
    end loop;
    select coalesce(array_agg(key), '{}'), coalesce(array_agg(label), '{}') into keys, labels
    from (select key, label from chain._members(v_union) limit c_max_keys) as members;
end;
$$;

comment on function chain._shared_keys(jsonb, jsonpath) is
'The first keys, in canonical order, that any of the objects at a path has, and their labels.';
