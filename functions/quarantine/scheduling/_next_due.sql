create or replace function quarantine._next_due(p_worker quarantine.capacity, p_limit int) returns quarantine.due_file[]
language plpgsql
as $$
declare
    v_live quarantine.due_file[] := quarantine._next_live_uploads(p_worker, p_limit);
begin
    if cardinality(v_live) = p_limit then
        return v_live;
    end if;
    return v_live || array(
        select (id, attempts, size_bytes)::quarantine.due_file from quarantine.files
        where bulk and quarantine._can_take(p_worker, files)
        order by due_at, id
        limit p_limit - cardinality(v_live)
        for no key update skip locked
    );
end;
$$;

comment on function quarantine._next_due is 'Locks the head of the queue: live uploads, then imports and bulk rescans.';
