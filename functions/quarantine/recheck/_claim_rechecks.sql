create or replace function quarantine._claim_rechecks(
    p_worker text,
    p_slots int
)
returns table (
    file_id uuid,
    token uuid,
    generation int,
    object_key text,
    size_bytes bigint
)
language plpgsql
as $$
declare
    v_policy quarantine.policy := (select policy from quarantine.policy);
    v_scanner quarantine.scanners := (select scanners from quarantine.scanners where worker = p_worker);
    v_paused boolean := exists (select from quarantine.recheck_detections where paused);
    v_due record;
begin
    -- Return early if no recheck can be taken, so that an idle worker does not read past all those that must wait.
    if (
        select (definitions_at, definitions) >= (v_scanner.definitions_at, v_scanner.definitions)
            or (v_paused and not judges_again)
        from quarantine.rechecks
        order by definitions_at, definitions
        limit 1
    ) then
        return;
    end if;
    for v_due in
        select rechecks.file_id, rechecks.generation, rechecks.attempts, judges_again, files,
            files.generation = rechecks.generation and quarantine._may_recheck(files) as wanted
        from quarantine.rechecks
        join quarantine.files on files.id = rechecks.file_id
        where rechecks.due_at <= now() and (judges_again or not v_paused)
            and (rechecks.definitions_at, rechecks.definitions) < (v_scanner.definitions_at, v_scanner.definitions)
        order by rechecks.due_at
        limit p_slots
        for update of rechecks skip locked
    loop
        if not v_due.wanted then
            delete from quarantine.rechecks where rechecks.file_id = v_due.file_id;
            continue;
        elsif v_due.attempts >= v_policy.max_attempts and v_due.judges_again then
            -- Its old verdict cannot be confirmed. settle locks the file and then the recheck. We have the recheck's
            -- lock already, so waiting for the file's could deadlock.
            perform quarantine._end_without_scan(files, 'complete', 'error', 'attempts_exhausted')
            from (
                select files from quarantine.files
                where id = v_due.file_id and revision = (v_due.files).revision
                for no key update skip locked
            ) as locked;
            continue;
        elsif v_due.attempts >= v_policy.max_attempts then
            perform quarantine._schedule_rechecks(array[v_due.files], null, now());
            continue;
        end if;
        return query
        update quarantine.rechecks
        set claim_token = gen_random_uuid(),
            claimed_by = p_worker,
            due_at = now() + v_policy.lease,
            attempts = attempts + 1
        where rechecks.file_id = v_due.file_id
        returning rechecks.file_id, claim_token, rechecks.generation,
            (v_due.files).object_key::text, (v_due.files).size_bytes;
    end loop;
end;
$$;

comment on function quarantine._claim_rechecks is
'Claims rechecks that are due and for which the worker has newer definitions. The files do not change.';
