-- A file that has spent an attempt is a suspect: it may be what broke clamd, so it is handed out alone, to a worker
-- with nothing in flight. Busy workers pass a suspect by for a while; after that they get nothing that is queued
-- behind it, and so run dry.
create or replace function quarantine.claim(
    p_worker text,
    p_slots int default 1,
    p_busy boolean default false
)
returns table (
    file_id uuid,
    token uuid,
    generation int,
    object_key text,
    size_bytes bigint,
    scan boolean,
    alone boolean,
    part_keys text[],
    part_sizes bigint[]
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    c_patience constant interval := interval '10 seconds';
    v_policy quarantine.policy := (select policy from quarantine.policy);
    v_scanner record;
    v_file quarantine.files;
    v_free int := coalesce(p_slots, 1);
    v_busy boolean := p_busy is true;
begin
    select problem is null as fit, skips into v_scanner from quarantine.scanner_status where worker = p_worker;
    if not found then
        raise exception 'the worker % has not reported on its clamd', p_worker
            using errcode = 'LZ902', hint = 'Call quarantine.report_scanner first.';
    elsif not (v_scanner.fit or v_scanner.skips) then
        return;
    end if;

    for v_file in
        select * from quarantine.files
        where due_at <= now()
            and (v_scanner.fit or not was_held)
            and (p_busy is not true or attempts = 0 or due_at < now() - c_patience)
        order by bulk, due_at, id
        limit v_free
        for no key update skip locked
    loop
        if v_file.attempts >= v_policy.max_attempts then
            perform quarantine._conclude(v_file, null, v_file.upload_state, 'error', 'attempts_exhausted');
            continue;
        end if;
        alone := v_file.attempts > 0;
        if alone and v_busy then
            return;
        end if;

        update quarantine.files as claimed
        set claim_token = gen_random_uuid(),
            claimed_by = p_worker,
            claimed_at = now(),
            due_at = now() + v_policy.lease,
            attempts = attempts + 1
        where id = v_file.id
        returning id, claim_token, claimed.generation, claimed.object_key::text, claimed.size_bytes,
            was_held or not v_scanner.skips
        into file_id, token, generation, object_key, size_bytes, scan;

        part_keys := null;
        part_sizes := null;
        if v_file.object_key is null then
            select array_agg(parts.object_key order by start), array_agg(parts.size_bytes order by start)
            into part_keys, part_sizes
            from quarantine.parts
            where parts.file_id = v_file.id and start is not null;
            object_key := quarantine._object_key(token);
            insert into quarantine.parts (object_key, file_id) values (claim.object_key, v_file.id);
        end if;

        return next;
        if alone then
            return;
        end if;
        v_busy := true;
        v_free := v_free - 1;
    end loop;

    -- Rechecks take what is left, but for one slot that stays free for the next upload.
    v_free := case when v_free = 1 and not v_busy then 1 else v_free - 1 end;
    if v_scanner.fit and v_free > 0 then
        return query
        select recheck.*, true, false, null::text[], null::bigint[]
        from quarantine._claim_rechecks(p_worker, v_free) as recheck;
    end if;
end;
$$;

comment on function quarantine.claim is
'Claims up to p_slots due files for a fit worker, and ends those that are out of attempts. p_busy says that the '
'worker has passes in flight. With part_keys, the pass reads those and writes object_key.';
