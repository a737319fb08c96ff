create or replace function quarantine.change(
    p_file_id uuid,
    p_changes jsonb,
    p_revision int default null,
    p_caller jsonb default null
)
returns json
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'upload');
    v_before quarantine.files;
    v_file quarantine.files;
    v_changed text[];
begin
    -- The answer shows the file, and a key that may only upload must not reach the files of others.
    perform quarantine._authorize(p_caller, 'read');
    if jsonb_typeof(p_changes) is distinct from 'object' or p_changes - '{name, folder, metadata}'::text[] <> '{}'
        or jsonb_typeof(p_changes -> 'name') <> 'string'
        or jsonb_typeof(p_changes -> 'folder') not in ('string', 'null')
    then
        raise exception 'only name, folder and metadata can be changed'
            using errcode = 'LZ030', hint = 'Send a name as text, a folder as text or null, or metadata as an object.';
    end if;
    perform quarantine._lock_out_new_holds();
    v_before := quarantine._lock_file(p_file_id, p_revision, v_caller);
    if v_caller.is_person then
        perform quarantine._require_right(v_caller, 'upload');
    end if;
    if v_before.deleted_at is not null then
        perform quarantine._require_viewable(v_before);
    end if;

    v_file := jsonb_populate_record(v_before, p_changes);
    v_file.metadata := case
        when jsonb_typeof(p_changes -> 'metadata') = 'object'
            then jsonb_strip_nulls(v_before.metadata || v_file.metadata)
        else coalesce(v_file.metadata, '{}')
    end;
    perform quarantine._check_upload(
        jsonb_build_object('name', v_file.name, 'folder', v_file.folder, 'metadata', v_file.metadata), null, v_caller
    );
    perform quarantine._require_folder(v_caller, v_file.folder);
    v_changed := array(select key from jsonb_object_keys(p_changes) as key
        where to_jsonb(v_file) -> key <> to_jsonb(v_before) -> key order by key);
    if v_changed = '{}' then
        return quarantine._file_json(v_before, v_caller);
    end if;

    update quarantine.files
    set name = v_file.name, folder = v_file.folder, metadata = v_file.metadata, revision = revision + 1,
        renamed = renamed or name <> v_file.name
    where id = p_file_id and not exists (select from quarantine.files_on_hold where file_id = p_file_id)
    returning * into v_file;
    if not found then
        raise exception 'the file is under a legal hold, so it stays as it is'
            using errcode = 'LZ027', hint = 'An operator lifts holds with `lazaretto holds release`.';
    end if;
    -- Whoever made a link may not see the new folder.
    if 'folder' = any(v_changed) then
        delete from quarantine.links where file_id = p_file_id;
    end if;
    perform quarantine._stage_file_event(v_file, v_caller, 'file.changed', jsonb_build_object('changed', v_changed));
    return quarantine._file_json(v_file, v_caller);
end;
$$;

comment on function quarantine.change is
'Changes a file''s name, folder or metadata. Metadata is merged, and a null removes a key, the folder, or all '
'metadata.';
