create or replace function quarantine.claim(
    p_worker text,
    p_slots int default 1,
    p_busy boolean default false,
    p_large_slots int default null,
    p_ahead int default 0,
    p_running jsonb default '{}',
    p_waiting text[] default '{}'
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
    part_sizes bigint[],
    tenant text,
    leaves_a_slot boolean,
    sealed_password bytea
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set enable_seqscan = off -- A plan cached while quarantine.files was small would go on reading every row.
set jit = off -- The cost of a disabled scan would trigger JIT.
set plan_cache_mode = force_generic_plan -- Planning on each call would cost a large share of the call.
as $$
declare
    v_policy quarantine.policy := (select policy from quarantine.policy);
    v_slots int := coalesce(p_slots, 1);
    v_large_slots int := coalesce(p_large_slots, v_slots);
    v_scanner record;
    v_queue record;
    v_filled record;
    v_ids uuid[];
    v_spare int;
    v_unlock quarantine.unlocks;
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

    if v_scanner.fit and (v_slots > 0 or p_waiting <> '{}') then
        v_unlock := quarantine._claim_unlock(p_worker, p_is_last_slot => v_slots <= 1);
    end if;
    if v_unlock.file_id is not null then
        return query
        select id, v_unlock.claim_token, v_unlock.generation, files.object_key::text, files.size_bytes, true, false,
            false, false, null::text[], null::bigint[], files.tenant, quarantine._leaves_a_slot(files.tenant),
            v_unlock.sealed_password
        from quarantine.files
        where id = v_unlock.file_id;
        v_slots := greatest(v_slots - 1, 0);
        v_busy := true;
    end if;

    v_queue := quarantine._stop_at_suspect(quarantine._next_due(
        (
            v_scanner.fit, v_busy, p_large_slots, v_scanner.queue_starts_at, p_worker,
            (select last_tenant from quarantine.scanners where worker = p_worker), p_running, p_waiting, v_slots > 0
        ),
        v_slots + coalesce(p_ahead, 0)
    ), v_policy.max_attempts);
    v_filled := quarantine._fill_slots(v_queue.before_it, v_slots, v_large_slots);
    v_ids := v_filled.ids || quarantine._take_ahead(v_filled.rest);
    -- A suspect is scanned alone, so that it cannot cost other files an attempt.
    if v_queue.suspect is not null and cardinality(v_queue.before_it) = 0 and not v_busy then
        v_ids := array[v_queue.suspect];
    end if;

    if v_ids <> '{}' then
        return query
        select
            leased.file_id, leased.token, leased.generation, leased.object_key, leased.size_bytes,
            was_blocked or not v_scanner.skips, leased.alone, quarantine._is_large(leased.size_bytes), false,
            leased.part_keys, leased.part_sizes, leased.tenant, leased.leaves_a_slot, null::bytea
        from quarantine._lease_files(v_ids, p_worker, v_policy.lease) as leased;
    end if;

    -- Rechecks get all spare slots but one, which is kept for the next upload. An idle worker may use its only slot.
    v_spare := case
        when v_slots = 1 and v_ids = '{}' and not v_busy then 1
        else least(v_slots - cardinality(v_filled.ids) - 1, v_large_slots - v_filled.large)
    end;
    if v_scanner.fit and v_queue.suspect is null and v_spare > 0 and p_waiting = '{}' then
        return query
        select due.*, true, false, quarantine._is_large(due.size_bytes), true, null::text[], null::bigint[],
            null::text, false, null::bytea
        from quarantine._claim_rechecks(p_worker, v_spare) as due;
    end if;
end;
$$;

comment on function quarantine.claim is
'Claims due files for a fit worker, and ends those that are out of attempts. Files over 4 MiB get at most '
'p_large_slots of its p_slots. Up to p_ahead more files, of 4 MiB in all, are claimed to start next. p_busy says that '
'it is scanning other files, p_running for how many seconds by tenant, and p_waiting whose files it has claimed and '
'not started. Files claimed beside those go before them. With leaves_a_slot, a file must not start in the last free '
'slot while its tenant has another. For a resumable upload, the worker reads part_keys and writes them to object_key. '
'With sealed_password, it opens the file with that, and tells settle with_password.';
