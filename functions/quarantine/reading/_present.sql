create or replace function quarantine._present(
    p_file quarantine.files,
    p_caller quarantine.caller
)
returns json
language plpgsql
stable
as $$
begin
    return json_build_object(
        'id', p_file.id,
        'folder', p_file.folder,
        'name', p_file.name,
        'size_bytes', p_file.size_bytes,
        'sha256', encode(p_file.sha256, 'hex'),
        'media_type', p_file.media_type,
        'upload_state', p_file.upload_state,
        'scan_status', p_file.scan_status,
        'reason', p_file.reason,
        'message', quarantine._message(p_file),
        'signature', case when quarantine._sees_signatures(p_caller) then p_file.signature end,
        'viewable', p_file.viewable,
        'final', p_file.final,
        'review_status', p_file.review_status,
        'revision', p_file.revision,
        'scan', quarantine._provenance(p_file),
        'override', case when p_file.overridden_at is not null then json_build_object(
            'by', p_file.overridden_by, 'at', chain._utc(p_file.overridden_at), 'reason', p_file.override_reason
        ) end,
        'uploaded_by', p_file.uploaded_by,
        'created_at', chain._utc(p_file.created_at),
        'reviewed_by', p_file.reviewed_by,
        'reviewed_at', chain._utc(p_file.reviewed_at),
        'acceptance_revoked_at', chain._utc(p_file.acceptance_revoked_at),
        'deleted_at', chain._utc(p_file.deleted_at)
    );
end;
$$;

comment on function quarantine._present is
'A file as the API shows it to this caller.';
