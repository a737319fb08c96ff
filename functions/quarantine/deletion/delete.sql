create or replace function quarantine.delete(
    p_file_id uuid,
    p_revision int default null,
    p_caller jsonb default null
)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'delete');
    v_before quarantine.files;
    v_file quarantine.files;
begin
    perform quarantine._await_holds();
    v_before := quarantine._lock(p_file_id, p_revision, v_caller);

    update quarantine.files
    set deleted_at = now(),
        deleted_by = v_caller.actor,
        name = null,
        folder = null,
        declared_type = null,
        override_reason = null,
        due_at = null,
        claim_token = null,
        claimed_by = null,
        claimed_at = null,
        revision = revision + 1
    where id = p_file_id
        and deleted_at is null
        and not exists (select from quarantine.files_on_hold where file_id = p_file_id)
    returning * into v_file;

    if found then
        perform quarantine._announce(v_file, v_caller, 'file.deleted');
        perform quarantine._announce_revocation(v_before, v_file, v_caller, 'deleted');
        perform quarantine._queue_deletion(v_file.object_key, 'deleted');
    elsif v_before.deleted_at is null then
        raise exception 'the file is under a legal hold'
            using errcode = 'LZ027', hint = 'An operator lifts holds with `lazaretto holds release`.';
    end if;
end;
$$;

comment on function quarantine.delete is
'Erases a file''s name, folder and override reason, and queues its bytes for removal. The row stays. Repeating it '
'changes nothing.';
