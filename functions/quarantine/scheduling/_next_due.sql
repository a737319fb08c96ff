create or replace function quarantine._next_due(p_worker quarantine.capacity, p_limit int) returns quarantine.due_file[]
language plpgsql
as $$
declare
    v_live quarantine.due_file[] := quarantine._next_in_turn(p_worker, false, p_limit);
begin
    if cardinality(v_live) = p_limit or p_worker.waiting <> '{}' then
        return v_live;
    end if;
    return v_live || quarantine._next_in_turn(p_worker, true, p_limit - cardinality(v_live));
end;
$$;

comment on function quarantine._next_due is 'Locks the head of the queue: live uploads, then imports and bulk rescans.';
