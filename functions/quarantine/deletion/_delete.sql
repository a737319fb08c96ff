create or replace function quarantine._delete(
    p_file quarantine.files,
    p_caller quarantine.caller,
    p_cause text default null
)
returns void
language plpgsql
as $$
declare
    v_file quarantine.files;
begin
    update quarantine.files
    set deleted_at = now(),
        deleted_by = p_caller.actor,
        name = null,
        folder = null,
        metadata = '{}',
        declared_type = null,
        override_reason = null,
        review_reason = null,
        refusal_reason = null,
        part = null,
        due_at = null,
        claim_token = null,
        claimed_by = null,
        claimed_at = null,
        revision = revision + 1
    where id = p_file.id
        and deleted_at is null
        and not exists (select from quarantine.files_on_hold where file_id = p_file.id)
    returning * into v_file;

    if found then
        delete from quarantine.uploads where file_id = v_file.id;
        delete from quarantine.file_contents where file_id = v_file.id;
        perform quarantine._stage_file_event(v_file, p_caller, 'file.deleted', jsonb_build_object('cause', p_cause));
        perform quarantine._stage_revocation(p_file, v_file, p_caller, 'deleted');
        perform quarantine._queue_deletion(v_file, 'deleted');
        update quarantine.deletions set folder_sha256 = sha256(convert_to(p_file.folder, 'UTF8'))
        where file_id = v_file.id;
        -- A worker may still be writing the assembled object, so its removal waits until the worker's lease ends.
        update quarantine.deletions set due_at = p_file.due_at
        where object_key = quarantine._object_key(p_file.claim_token);
    elsif p_file.deleted_at is null then
        raise exception 'the file is under a legal hold'
            using errcode = 'LZ027', hint = 'An operator lifts holds with `lazaretto holds release`.';
    end if;
end;
$$;

comment on function quarantine._delete is
'Deletes a locked file, unless it is under a legal hold. Call _lock_out_new_holds before locking it.';
