create or replace function chain._shared_keys(
    p_objects jsonb,
    out keys text[],
    out labels text[]
)
language plpgsql
stable
as $$
declare
    c_most constant int := 32;
    v_union jsonb := '{}'::jsonb;
begin
    for v_index in 0 .. jsonb_array_length(p_objects) - 1 loop
        v_union := v_union || (p_objects -> v_index);
    end loop;
    select coalesce(array_agg(key), '{}'), coalesce(array_agg(label), '{}') into keys, labels
    from (select key, label from chain._members(v_union) limit c_most) as members;
end;
$$;

comment on function chain._shared_keys(jsonb) is
'The first keys, in canonical order, that any of an array of objects has, and their labels.';
