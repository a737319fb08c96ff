-- A file that has spent an attempt is a suspect: it may be what broke clamd, so it is handed out alone, to a worker
-- with nothing in flight. Busy workers pass a suspect by for a while; after that they get nothing that is queued
-- behind it, and so run dry.
create or replace function quarantine.claim(
    p_worker text,
    p_slots int default 1,
    p_busy boolean default false,
    p_large_slots int default null,
    p_ahead int default 0
)
returns table (
    file_id uuid,
    token uuid,
    generation int,
    object_key text,
    size_bytes bigint,
    scan boolean,
    alone boolean,
    large boolean,
    recheck boolean,
    part_keys text[],
    part_sizes bigint[]
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
declare
    c_patience constant interval := interval '10 seconds';
    c_large constant bigint := 4 << 20;
    v_policy quarantine.policy := (select policy from quarantine.policy);
    v_scanner record;
    v_due record;
    v_ids uuid[];
    v_free int := coalesce(p_slots, 1);
    v_large_free int := coalesce(p_large_slots, v_free);
    v_bytes_ahead bigint := c_large;
    v_busy boolean := p_busy is true;
begin
    select problem is null as fit, skips, queue_starts_at into v_scanner
    from quarantine.scanner_status
    where worker = p_worker;
    if not found then
        raise exception 'the worker % has not reported on its clamd', p_worker
            using errcode = 'LZ902', hint = 'Call quarantine.report_scanner first.';
    elsif not (v_scanner.fit or v_scanner.skips) then
        return;
    end if;

    for v_due in
        select id, attempts, files.size_bytes from quarantine.files
        -- Naming both kinds lets the index start and stop at the two times.
        where bulk = any('{false, true}') and due_at between v_scanner.queue_starts_at and now()
            and (v_scanner.fit or not was_blocked)
            and (p_busy is not true or attempts = 0 or due_at < now() - c_patience)
            and (p_large_slots is distinct from 0 or files.size_bytes <= c_large)
        order by bulk, due_at, id
        limit v_free + coalesce(p_ahead, 0)
        for no key update skip locked
    loop
        if v_due.attempts >= v_policy.max_attempts then
            perform quarantine._end_without_scan(files, upload_state, 'error', 'attempts_exhausted')
            from quarantine.files
            where id = v_due.id;
            continue;
        elsif v_due.attempts > 0 then
            v_ids := case when v_busy then v_ids else array[v_due.id] end;
            v_free := 0;
            exit;
        elsif v_free = 0 then
            v_bytes_ahead := v_bytes_ahead - v_due.size_bytes;
            exit when v_bytes_ahead < 0;
        elsif v_due.size_bytes > c_large then
            continue when v_large_free = 0;
            v_large_free := v_large_free - 1;
        end if;
        v_ids := v_ids || v_due.id;
        v_free := greatest(v_free - 1, 0);
        v_busy := true;
    end loop;

    if v_ids is not null then
        return query
        select
            leased.file_id, leased.token, leased.generation, leased.object_key, leased.size_bytes,
            was_blocked or not v_scanner.skips, leased.alone, leased.size_bytes > c_large, false,
            leased.part_keys, leased.part_sizes
        from quarantine._lease_files(v_ids, p_worker, v_policy.lease) as leased;
    end if;

    -- Rechecks take what is left, but for one slot that stays free for the next upload.
    v_free := case when v_free = 1 and not v_busy then 1 else least(v_free - 1, v_large_free) end;
    if v_scanner.fit and v_free > 0 then
        return query
        select due.*, true, false, due.size_bytes > c_large, true, null::text[], null::bigint[]
        from quarantine._claim_rechecks(p_worker, v_free) as due;
    end if;
end;
$$;

comment on function quarantine.claim is
'Claims due files for a fit worker, and ends those that are out of attempts. Of its p_slots, files over 4 MiB get at '
'most p_large_slots. It may have p_ahead more, of 4 MiB in all, to start next. p_busy says that it has passes in '
'flight. With part_keys, the pass reads those and writes object_key.';
