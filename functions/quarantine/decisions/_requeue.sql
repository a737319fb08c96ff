create or replace function quarantine._requeue(
    p_file quarantine.files,
    p_caller quarantine.caller,
    p_cause text,
    p_bulk boolean
)
returns quarantine.files
language plpgsql
as $$
declare
    v_file quarantine.files;
begin
    update quarantine.files
    set scan_status = 'pending',
        upload_state = case when block_digests is null then 'pending' else upload_state end,
        reason = null,
        part = null,
        signature = null,
        backend = null,
        engine = null,
        definitions = null,
        definitions_at = null,
        test_signatures = false,
        unlocked = false,
        scanned_at = null,
        overridden_by = null,
        overridden_at = null,
        override_reason = null,
        generation = generation + 1,
        bulk = p_bulk,
        queued_at = now(),
        due_at = now(),
        attempts = 0,
        outages = 0,
        misread = false,
        revision = revision + 1
    where id = p_file.id and quarantine._state_allows(files, 'rescan')
    returning * into v_file;

    if found then
        delete from quarantine.deletions where file_id = v_file.id;
        delete from quarantine.file_contents where file_id = v_file.id;
        perform quarantine._stage_file_event(
            v_file, p_caller, 'file.scan_requeued', jsonb_build_object('cause', p_cause)
        );
        perform quarantine._stage_revocation(p_file, v_file, p_caller, p_cause);
    end if;
    return v_file;
end;
$$;

comment on function quarantine._requeue is
'Sends a locked, settled file whose bytes exist back to the queue. Returns null for any other.';
