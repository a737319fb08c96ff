create or replace function quarantine.file_receipt(p_file_id uuid, p_caller jsonb)
returns jsonb
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read', p_or_ticket => true);
    v_file quarantine.files := quarantine._find_file(p_file_id, v_caller);
    v_event_ids uuid[];
begin
    if not v_file.final then
        raise exception 'the file has no verdict yet' using
            errcode = 'LC009', detail = '{"cause": "pending"}', hint = 'Ask again once it is scanned and anchored.';
    end if;

    -- The upload and the latest verdict. The other events name staff, downloaders or a signature.
    v_event_ids := array(
        select distinct on (is_upload) event_id
        from (
            select event_id, payload from chain._all_events()
            where (resource, tenant, family) = ('file/' || p_file_id, v_file.tenant, 'files')
            union all
            select event_id, payload from chain.staged
            where (payload ->> 'resource', tenant, family) = ('file/' || p_file_id, v_file.tenant, 'files')
        ) as events
        cross join lateral (select payload ->> 'type' in ('file.upload_started', 'file.uploaded')) as kind (is_upload)
        -- Under a ticket, the upload names whoever made the ticket, who may be staff.
        where is_upload and (v_caller.ticket_id is null or v_file.uploaded_by ^@ 'key:')
            or payload ->> 'type' in ('file.scan_completed', 'file.upload_failed')
        order by is_upload, payload #> '{data, revision}' desc
    );
    if v_event_ids = '{}' then
        raise exception 'the events of the file are gone' using errcode = 'LC008', hint = 'They were purged or erased.';
    end if;
    return chain._receipt('files', v_file.tenant, v_event_ids);
end;
$$;

comment on function quarantine.file_receipt is
'A receipt for a file''s uploader, with its upload and its verdict. An upload ticket gets those of its own files.';
