-- A file's turn is the scanner time that its tenant would have had by its start: what it has had lately, what its
-- running scans have taken, and its usual time for each of its files ahead. The lowest turn goes first. A worker with
-- files waiting gets only those of other tenants: for a free slot, or else if their turn comes sooner.
create or replace function quarantine._next_in_turn(
    p_worker quarantine.capacity,
    p_bulk boolean,
    p_limit int
)
returns quarantine.due_file[]
language plpgsql
as $$
declare
    c_unknown_seconds constant float8 := 0.01;
    v_tenants text[] := quarantine._waiting_tenants(p_worker, p_bulk);
    v_new text[] := array(select tenant from unnest(v_tenants) as tenant where tenant <> all(p_worker.waiting));
    v_must_be_under float8;
begin
    if v_new = '{}' then
        return '{}'::quarantine.due_file[];
    elsif cardinality(v_tenants) = 1 and p_worker.waiting = '{}' then
        return array(
            select (id, attempts, size_bytes)::quarantine.due_file from quarantine.files
            where bulk = p_bulk and tenant = v_tenants[1] and quarantine._can_take(p_worker, files)
            order by due_at, id
            limit p_limit
            for no key update skip locked
        );
    elsif not p_worker.has_free_slot then
        select min(seconds + coalesce((p_worker.running -> tenant)::float8, 0)) into v_must_be_under
        from unnest(p_worker.waiting) as tenant, quarantine._scan_time(tenant);
    end if;

    return array(
        select file from (
            select id, due_at, had + (place - 1) * coalesce(seconds / nullif(scans, 0), c_unknown_seconds) as turn
            from unnest(v_new) as waiting (tenant_name),
                quarantine._scan_time(tenant_name),
                lateral (select seconds + coalesce((p_worker.running -> tenant_name)::float8, 0) as had) as so_far,
                lateral (
                    select id, due_at, row_number() over () as place from (
                        select id, due_at from quarantine.files
                        where bulk = p_bulk and tenant = tenant_name and quarantine._can_take(p_worker, files)
                        order by due_at, id
                        limit p_limit + 1
                    ) as oldest
                ) as placed
            order by turn, due_at, id
        ) as queue, lateral (
            select (id, attempts, size_bytes)::quarantine.due_file as file from quarantine.files
            where id = queue.id and due_at is not distinct from queue.due_at
            for no key update skip locked
        ) as locked
        where turn <= v_must_be_under is not false
        limit p_limit
    );
end;
$$;

comment on function quarantine._next_in_turn is
'Locks the live uploads, or the bulk files, that go next.';
