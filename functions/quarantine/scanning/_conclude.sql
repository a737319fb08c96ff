create or replace function quarantine._conclude(
    p_file quarantine.files,
    p_pass quarantine.pass,
    p_upload_state text,
    p_scan_status text,
    p_reason text
)
returns void
language plpgsql
as $$
declare
    v_caller quarantine.caller := quarantine._service('scanner');
    v_detected boolean := quarantine._finding(p_pass) is not distinct from 'malware_detected';
    v_answered boolean := p_pass.answer in ('ok', 'found', 'stream_limit', 'error');
    -- Only a read of the stored bytes themselves says anything about the file.
    v_ours boolean := quarantine._ours(p_file, p_pass);
    v_file quarantine.files;
begin
    if v_ours and p_file.object_key is null then
        perform quarantine._adopt_assembly(p_file, p_pass.sha256);
    end if;

    update quarantine.files
    set upload_state = p_upload_state,
        scan_status = p_scan_status,
        reason = p_reason,
        signature = p_pass.signature,
        ever_infected = ever_infected or (v_detected and v_ours),
        was_held = p_scan_status <> 'clean' and p_reason is distinct from 'scanning_off',
        media_type = coalesce(media_type, case when v_ours then p_pass.media_type end),
        block_digests = coalesce(block_digests, case when v_ours then decode(p_pass.block_digests, 'hex') end),
        backend = case when v_answered then 'clamd' when p_reason = 'scanning_off' then 'none' end,
        engine = p_pass.engine,
        definitions = p_pass.definitions,
        definitions_at = p_pass.definitions_at,
        test_signatures = p_pass.test_signatures is true,
        scanned_at = case when v_answered or p_reason = 'scanning_off' then now() end,
        overridden_by = null,
        overridden_at = null,
        override_reason = null,
        due_at = null,
        claim_token = null,
        claimed_by = null,
        claimed_at = null,
        revision = revision + 1
    where id = p_file.id
    returning * into strict v_file;

    perform quarantine._announce(
        v_file,
        v_caller,
        case when p_upload_state = 'failed' then 'file.upload_failed' else 'file.scan_completed' end,
        jsonb_build_object('media_type', v_file.media_type, 'scan', quarantine._provenance(v_file))
    );
    if v_detected then
        perform quarantine._announce(v_file, v_caller, 'file.malware_detected', jsonb_build_object(
            'signature', p_pass.signature, 'sha256', p_pass.sha256, 'size_bytes', p_pass.size_bytes,
            -- Only a file that has had a verdict before can have been downloaded. An event's size is limited.
            'downloaded_by', case when p_file.final or p_file.generation > 1 then
                array(select actor from quarantine._downloaders(v_file) limit 50)
            end
        ));
    end if;
    perform quarantine._announce_revocation(p_file, v_file, v_caller, 'recheck');
    perform quarantine._plan_recheck(v_file, p_pass, null);

    if p_upload_state = 'failed' then
        perform quarantine._queue_deletion(v_file, 'failed');
    elsif p_scan_status in ('infected', 'error') then
        perform quarantine._queue_deletion(v_file, p_scan_status);
    end if;
end;
$$;

comment on function quarantine._conclude is
'Gives a locked file its outcome: records it, stages its events, and queues bytes that must go.';
