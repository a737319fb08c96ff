create or replace function quarantine._fill_slots(
    p_due quarantine.due_file[],
    p_slots int,
    p_large_slots int,
    out ids uuid[],
    out large int,
    out rest quarantine.due_file[]
)
language plpgsql
immutable
as $$
begin
    ids := '{}'::uuid[];
    large := 0;
    for v_index in 1..cardinality(p_due) loop
        if cardinality(ids) = p_slots then
            rest := p_due[v_index:];
            return;
        elsif quarantine._is_large(p_due[v_index].size_bytes) then
            continue when large = p_large_slots;
            large := large + 1;
        end if;
        ids := ids || p_due[v_index].id;
    end loop;
end;
$$;

comment on function quarantine._fill_slots is
'Gives each slot a file, in order, skipping large files once their slots are full. rest is what comes after the last.';
