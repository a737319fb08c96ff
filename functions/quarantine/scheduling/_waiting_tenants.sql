-- This jumps from name to name in the index, so a claim costs the same however many tenants and files wait.
create or replace function quarantine._waiting_tenants(
    p_worker quarantine.capacity,
    p_bulk boolean
)
returns text[]
language plpgsql
as $$
declare
    c_most constant int := 5;
    v_tenants text[] := array[]::text[];
    v_last text := p_worker.last_tenant;
    v_wrapped boolean := v_last is null;
begin
    perform from quarantine.files where bulk = p_bulk and due_at between p_worker.queue_starts_at and now()
    order by due_at limit 1;
    if not found then
        return v_tenants;
    end if;

    while cardinality(v_tenants) < c_most loop
        -- Backwards, a tenant's live rows come before the dead ones that a long transaction keeps.
        if v_last is null then
            select tenant into v_last from quarantine.files
            where bulk = p_bulk and due_at between p_worker.queue_starts_at and now()
            order by tenant desc, due_at desc limit 1;
        else
            select tenant into v_last from quarantine.files
            where bulk = p_bulk and tenant < v_last and due_at between p_worker.queue_starts_at and now()
            order by tenant desc, due_at desc limit 1;
        end if;
        if v_last = any(v_tenants) or (v_last is null and v_wrapped) then
            return v_tenants;
        end if;
        v_wrapped := v_wrapped or v_last is null;
        v_tenants := array_remove(v_tenants || v_last, null);
    end loop;

    update quarantine.scanners set last_tenant = v_last
    where worker = (select worker from quarantine.scanners where worker = p_worker.worker for update skip locked);
    return v_tenants;
end;
$$;

comment on function quarantine._waiting_tenants is
'Up to five tenants that have a file due. If there are more, the worker''s next claim goes on from the last of these.';
