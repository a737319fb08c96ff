-- Only the person who began an upload may add to it. Otherwise a second person could supply the bytes and then override
-- the file, since they are not recorded as its uploader.
create or replace function quarantine._own_upload(
    p_file_id uuid,
    p_caller quarantine.caller
)
returns quarantine.uploads
language plpgsql
stable
as $$
declare
    v_file quarantine.files := quarantine._find_file(p_file_id, p_caller);
    v_upload quarantine.uploads;
begin
    select * into v_upload from quarantine.uploads where file_id = p_file_id;
    if (v_file.submitter, v_file.uploaded_by) <> (p_caller.submitter, p_caller.actor) then
        raise exception 'someone else began this upload'
            using errcode = 'LZ043', hint = 'Send the key or ticket, and the actor, that began it.';
    elsif v_upload.file_id is null or v_upload.expires_at <= now() then
        raise exception 'the upload has expired or was cancelled, or is not a resumable one'
            using errcode = 'LZ044', hint = 'Begin a new one.';
    end if;
    return v_upload;
end;
$$;

comment on function quarantine._own_upload is
'The resumable upload, if the caller began it and it has not expired or been cancelled.';
