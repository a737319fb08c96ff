create or replace function quarantine.cancel_upload(
    p_file_id uuid,
    p_caller jsonb
)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'upload', p_or_ticket => true);
    v_file quarantine.files;
begin
    perform quarantine._lock_out_new_holds();
    v_file := quarantine._lock_file(p_file_id, null, v_caller);
    perform quarantine._own_upload(p_file_id, v_caller);
    if v_file.upload_state <> 'receiving' then
        raise exception 'the upload is finished' using errcode = 'LZ047', hint = 'Delete the file instead.';
    end if;
    perform quarantine._delete(v_file, v_caller);
end;
$$;

comment on function quarantine.cancel_upload is
'Deletes an unfinished upload for whoever began it. A finished one is a file, and needs the scope delete.';
