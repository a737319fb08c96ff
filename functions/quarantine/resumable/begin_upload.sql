create or replace function quarantine.begin_upload(
    p_size_bytes bigint,
    p_declared jsonb,
    p_metadata text,
    p_caller jsonb
)
returns quarantine.uploads
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'upload', p_or_ticket => true);
    v_file quarantine.files;
    v_upload quarantine.uploads;
begin
    perform quarantine._check_upload(p_declared, p_size_bytes, v_caller);
    v_file := (quarantine._create_files(
        array[quarantine._new_file(v_caller, p_declared, p_size_bytes, null, null)]
    ))[1];

    insert into quarantine.uploads (file_id, size_bytes, expires_at, metadata)
    values (v_file.id, p_size_bytes, quarantine._upload_expiry(v_caller), p_metadata)
    returning * into v_upload;
    return v_upload;
end;
$$;

comment on function quarantine.begin_upload is
'Starts a resumable upload of that many bytes. Its id is the file''s.';
