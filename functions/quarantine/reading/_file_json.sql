create or replace function quarantine._file_json(
    p_file quarantine.files,
    p_caller quarantine.caller
)
returns json
language plpgsql
stable
as $$
declare
    v_file quarantine.files := p_file;
    v_holds json[] := array[]::json[];
    v_expires_at timestamptz;
    v_unlock json;
begin
    if quarantine._state_allows(p_file, 'unlock') then
        v_unlock := to_json(quarantine._unlock_state(p_file));
    end if;
    -- Anyone may have a ticket, so hide the staff's names, decisions and labels, and any hold.
    if p_caller.ticket_id is not null then
        v_file := jsonb_populate_record(p_file, jsonb_build_object(
            'uploaded_by', p_file.submitter, 'overridden_at', null,
            'review_status', null, 'reviewed_by', null, 'reviewed_at', null, 'acceptance_revoked_at', null,
            'review_reason', null, 'refused_at', null, 'name', case when not p_file.renamed then p_file.name end
        ));
        select folder, metadata into v_file.folder, v_file.metadata from quarantine.tickets
        where id = p_caller.ticket_id and p_file.deleted_at is null;
        v_file.metadata := coalesce(v_file.metadata, '{}');
    elsif not p_caller.is_person or quarantine._may(p_caller.roles, 'read') then
        if exists (select from quarantine.holds where released_at is null) then
            v_holds := array(
                select json_build_object('id', id, 'folder', folder, 'placed_at', chain._utc(placed_at))
                from quarantine.files_on_hold join quarantine.holds on holds.id = hold_id
                where files_on_hold.file_id = p_file.id
                order by placed_at
            );
        end if;
        if cardinality(v_holds) = 0 and p_file.deleted_at is null then
            v_expires_at := p_file.created_at + (quarantine._policy_of(p_file.tenant)).keep_files;
        end if;
    end if;
    return json_build_object(
        'id', v_file.id,
        'folder', v_file.folder,
        'name', v_file.name,
        'metadata', v_file.metadata,
        'size_bytes', v_file.size_bytes,
        'sha256', encode(v_file.sha256, 'hex'),
        'media_type', v_file.media_type,
        'upload_state', v_file.upload_state,
        'scan_status', v_file.scan_status,
        'reason', v_file.reason,
        'part', v_file.part,
        'message', coalesce(quarantine._unlock_message(v_unlock ->> 'status'), quarantine._message(p_file)),
        'signature', case when quarantine._sees_signatures(p_caller) then v_file.signature end,
        'viewable', v_file.viewable,
        'final', v_file.final and v_unlock ->> 'status' is distinct from 'running',
        'review_status', v_file.review_status,
        'review_reason', v_file.review_reason,
        'revision', v_file.revision,
        'scan', quarantine._scan_json(p_file),
        'unlock', v_unlock,
        'override', case when v_file.overridden_at is not null then json_build_object(
            'by', v_file.overridden_by, 'at', chain._utc(v_file.overridden_at), 'reason', v_file.override_reason
        ) end,
        'refusal', case when v_file.refused_at is not null then json_build_object(
            'by', v_file.refused_by, 'at', chain._utc(v_file.refused_at), 'reason', v_file.refusal_reason
        ) end,
        'uploaded_by', v_file.uploaded_by,
        'created_at', chain._utc(v_file.created_at),
        'reviewed_by', v_file.reviewed_by,
        'reviewed_at', chain._utc(v_file.reviewed_at),
        'acceptance_revoked_at', chain._utc(v_file.acceptance_revoked_at),
        'holds', v_holds,
        'expires_at', chain._utc(v_expires_at),
        'deleted_at', chain._utc(v_file.deleted_at)
    );
end;
$$;

comment on function quarantine._file_json is
'A file as the API shows it to this caller.';
