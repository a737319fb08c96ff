create or replace function quarantine._record_verdicts(p_verdicts quarantine.verdict[])
returns void
language plpgsql
as $$
declare
    v_caller quarantine.caller := quarantine._service('scanner');
    v_verdict quarantine.verdict;
    v_updated record;
    v_files quarantine.files[];
    v_events quarantine.event[];
    v_blocked quarantine.verdict[] := array[]::quarantine.verdict[];
begin
    for v_updated in
        update quarantine.files
        set upload_state = verdict.upload_state,
            scan_status = verdict.scan_status,
            reason = verdict.reason,
            part = (pass).part,
            signature = (pass).signature,
            ever_infected = ever_infected or (read_matches and (pass).finding = 'malware_detected') is true,
            was_blocked = verdict.scan_status <> 'clean' and verdict.reason is distinct from 'scanning_off',
            media_type = coalesce(case when read_matches then (pass).media_type end, media_type),
            block_digests = coalesce(
                block_digests, case when read_matches then decode((pass).block_digests, 'hex') end
            ),
            backend = case when answered then 'clamd' when verdict.reason = 'scanning_off' then 'none' end,
            engine = (pass).engine,
            definitions = (pass).definitions,
            definitions_at = (pass).definitions_at,
            test_signatures = (pass).test_signatures is true,
            unlocked = ((pass).with_password and (pass).unlocked) is true,
            scanned_at = case when answered or verdict.reason = 'scanning_off' then now() end,
            overridden_by = case when verdict.scan_status = 'skipped' then overridden_by end,
            overridden_at = case when verdict.scan_status = 'skipped' then overridden_at end,
            override_reason = case when verdict.scan_status = 'skipped' then override_reason end,
            due_at = null,
            claim_token = null,
            claimed_by = null,
            claimed_at = null,
            revision = revision + 1
        from unnest(p_verdicts) with ordinality as verdict,
            lateral (select (pass).answer = any('{ok, found, stream_limit, error}') as answered) as scan
        where id = (verdict.file).id
        returning files as file, verdict.ordinality
    loop
        v_verdict := p_verdicts[v_updated.ordinality];
        if v_verdict.read_matches and (v_verdict.pass).parts <> '[]' then
            perform quarantine._store_contents((v_updated.file).id, v_verdict.pass);
        end if;
        v_files := v_files || v_updated.file;
        v_events := v_events || quarantine._file_event(
            v_updated.file,
            v_caller,
            case when (v_updated.file).upload_state = 'failed' then 'file.upload_failed' else 'file.scan_completed' end,
            jsonb_build_object('media_type', (v_updated.file).media_type, 'scan', quarantine._scan_json(v_updated.file))
                || quarantine._part_counts((v_verdict.pass).parts)
        );
        if not (v_updated.file).viewable then
            v_blocked := v_blocked || v_verdict;
        end if;
    end loop;
    perform quarantine._stage_events(v_events);
    perform quarantine._schedule_rechecks(v_files, null, null);

    foreach v_verdict in array v_blocked loop
        perform quarantine._after_blocking(v_verdict.file, v_verdict.pass, v_caller);
    end loop;
end;
$$;

comment on function quarantine._record_verdicts is
'Records the verdicts of locked files, stages their events, and schedules their rechecks.';
