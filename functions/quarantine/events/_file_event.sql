create or replace function quarantine._file_event(
    p_file quarantine.files,
    p_caller quarantine.caller,
    p_type text,
    p_data jsonb
)
returns quarantine.event
language plpgsql
stable
as $$
begin
    return (p_file.tenant, p_caller.submitter, quarantine._event_payload(
        p_caller,
        p_type,
        'file/' || p_file.id,
        jsonb_build_object(
            'revision', p_file.revision,
            'final', p_file.final,
            'viewable', p_file.viewable,
            'upload_state', p_file.upload_state,
            'scan_status', p_file.scan_status,
            'review_status', p_file.review_status,
            'reason', p_file.reason,
            'size_bytes', p_file.size_bytes,
            'sha256', case when p_file.uploaded_by <> quarantine._erased_person() then encode(p_file.sha256, 'hex') end
        ) || p_data
    ));
end;
$$;

comment on function quarantine._file_event is
'An event about a file, with the state that the file now has.';
