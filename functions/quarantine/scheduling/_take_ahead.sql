create or replace function quarantine._take_ahead(p_due quarantine.due_file[]) returns uuid[]
language plpgsql
immutable
as $$
declare
    v_bytes bigint := 0;
    v_ids uuid[];
begin
    for v_index in 1..coalesce(cardinality(p_due), 0) loop
        v_bytes := v_bytes + p_due[v_index].size_bytes;
        exit when quarantine._is_large(v_bytes);
        v_ids := v_ids || p_due[v_index].id;
    end loop;
    return v_ids;
end;
$$;

comment on function quarantine._take_ahead is
'The files that a worker with full slots may claim to start next: the first ones, up to 4 MiB in all.';
