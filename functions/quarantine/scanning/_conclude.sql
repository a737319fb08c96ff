create or replace function quarantine._conclude(
    p_endings quarantine.ending[]
)
returns void
language plpgsql
as $$
declare
    v_caller quarantine.caller := quarantine._service('scanner');
    v_ending quarantine.ending;
    v_ended record;
    v_files quarantine.files[];
    v_events quarantine.event[];
    v_held quarantine.ending[] := array[]::quarantine.ending[];
begin
    for v_ended in
        update quarantine.files
        set upload_state = ending.upload_state,
            scan_status = ending.scan_status,
            reason = ending.reason,
            part = (pass).part,
            signature = (pass).signature,
            ever_infected = ever_infected or (ours and (pass).finding = 'malware_detected') is true,
            was_held = ending.scan_status <> 'clean' and ending.reason is distinct from 'scanning_off',
            media_type = coalesce(case when ours then (pass).media_type end, media_type),
            block_digests = coalesce(block_digests, case when ours then decode((pass).block_digests, 'hex') end),
            backend = case when answered then 'clamd' when ending.reason = 'scanning_off' then 'none' end,
            engine = (pass).engine,
            definitions = (pass).definitions,
            definitions_at = (pass).definitions_at,
            test_signatures = (pass).test_signatures is true,
            scanned_at = case when answered or ending.reason = 'scanning_off' then now() end,
            overridden_by = case when ending.scan_status = 'skipped' then overridden_by end,
            overridden_at = case when ending.scan_status = 'skipped' then overridden_at end,
            override_reason = case when ending.scan_status = 'skipped' then override_reason end,
            due_at = null,
            claim_token = null,
            claimed_by = null,
            claimed_at = null,
            revision = revision + 1
        from unnest(p_endings) with ordinality as ending,
            lateral (select (pass).answer = any('{ok, found, stream_limit, error}') as answered) as scan
        where id = (ending.file).id
        returning files as file, ending.ordinality
    loop
        v_ending := p_endings[v_ended.ordinality];
        if v_ending.ours and (v_ending.pass).parts <> '[]' then
            perform quarantine._keep_contents((v_ended.file).id, v_ending.pass);
        end if;
        v_files := v_files || v_ended.file;
        v_events := v_events || quarantine._file_event(
            v_ended.file,
            v_caller,
            case when (v_ended.file).upload_state = 'failed' then 'file.upload_failed' else 'file.scan_completed' end,
            jsonb_build_object('media_type', (v_ended.file).media_type, 'scan', quarantine._provenance(v_ended.file))
                || quarantine._part_counts((v_ending.pass).parts)
        );
        if not (v_ended.file).viewable then
            v_held := v_held || v_ending;
        end if;
    end loop;
    perform quarantine._stage_all(v_events);
    perform quarantine._plan_rechecks(v_files, null, null);

    foreach v_ending in array v_held loop
        perform quarantine._follow_up(v_ending.file, v_ending.pass, v_caller);
    end loop;
end;
$$;

comment on function quarantine._conclude is
'Gives locked files their outcomes: records them, stages their events, and plans their rechecks.';
