create or replace function quarantine._next_live_uploads(p_worker quarantine.capacity, p_limit int)
returns quarantine.due_file[]
language plpgsql
as $$
begin
    return array(
        select (id, attempts, size_bytes)::quarantine.due_file from quarantine.files
        where not bulk and quarantine._can_take(p_worker, files)
        order by due_at, id
        limit p_limit
        for no key update skip locked
    );
end;
$$;

comment on function quarantine._next_live_uploads is 'Locks the live uploads that go next: those due longest.';
