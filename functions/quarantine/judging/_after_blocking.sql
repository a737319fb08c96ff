create or replace function quarantine._after_blocking(
    p_before quarantine.files,
    p_pass quarantine.pass,
    p_caller quarantine.caller
)
returns void
language plpgsql
as $$
declare
    v_file quarantine.files := (select files from quarantine.files where id = p_before.id);
begin
    if p_pass.finding = 'malware_detected' then
        perform quarantine._stage_file_event(v_file, p_caller, 'file.malware_detected', jsonb_build_object(
            'signature', p_pass.signature, 'sha256', p_pass.sha256, 'size_bytes', p_pass.size_bytes,
            -- Only a file that has had a verdict before can have been downloaded.
            'downloaded_by', case when p_before.final or p_before.generation > 1 then
                array(select actor from quarantine._downloaders(v_file.id, 50))
            end
        ));
    end if;
    perform quarantine._stage_revocation(p_before, v_file, p_caller, 'recheck');

    if v_file.upload_state = 'failed' then
        perform quarantine._queue_deletion(v_file, 'failed');
    elsif v_file.scan_status in ('infected', 'error') then
        perform quarantine._queue_deletion(v_file, v_file.scan_status);
    end if;
end;
$$;

comment on function quarantine._after_blocking is
'After a verdict that blocks a file: stages the events for a detection and a lost acceptance, and queues its removal.';
