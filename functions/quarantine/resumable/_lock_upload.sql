create or replace function quarantine._lock_upload(
    p_file_id uuid,
    p_offset bigint,
    p_caller quarantine.caller
)
returns quarantine.uploads
language plpgsql
as $$
declare
    v_upload quarantine.uploads;
begin
    perform quarantine._lock_file(p_file_id, null, p_caller);
    v_upload := quarantine._own_upload(p_file_id, p_caller);
    if v_upload.received is distinct from p_offset then
        raise exception 'the upload is at offset %, not %', v_upload.received, p_offset
            using errcode = 'LZ045', hint = 'Ask for the offset with HEAD, and go on from there.';
    end if;
    return v_upload;
end;
$$;

comment on function quarantine._lock_upload is
'Locks the caller''s upload, and refuses unless exactly p_offset bytes have arrived.';
