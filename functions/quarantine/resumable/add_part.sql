create or replace function quarantine.add_part(
    p_file_id uuid,
    p_offset bigint,
    p_object_key text,
    p_size_bytes bigint,
    p_sha256 text,
    p_caller jsonb
)
returns quarantine.uploads
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'upload', p_or_ticket => true);
    v_upload quarantine.uploads := quarantine._lock_upload(p_file_id, p_offset, v_caller);
    v_file quarantine.files;
begin
    update quarantine.parts
    set start = p_offset, size_bytes = p_size_bytes, sha256 = decode(p_sha256, 'hex')
    where object_key = p_object_key and file_id = p_file_id and start is null
        and p_size_bytes between 1 and v_upload.size_bytes - p_offset;
    if not found then
        raise exception 'the part was not reserved, is empty, or goes past the upload''s length'
            using errcode = 'LZ902', hint = 'Call quarantine.reserve_part first.';
    end if;

    update quarantine.uploads
    set received = received + p_size_bytes,
        expires_at = case when received + p_size_bytes < size_bytes then quarantine._upload_expiry(v_caller) end
    where file_id = p_file_id
    returning * into v_upload;

    update quarantine.files
    set upload_state = 'pending', queued_at = now(), due_at = now(), revision = revision + 1
    where id = p_file_id and size_bytes = v_upload.received
    returning * into v_file;
    if found then
        perform quarantine._stage_file_event(v_file, v_caller, 'file.uploaded');
    end if;
    return v_upload;
end;
$$;

comment on function quarantine.add_part is
'Records a stored part under its reserved key. The last one completes the upload and queues its scan.';
