create or replace function quarantine.adopt_object(
    p_tenant text,
    p_object_key text,
    p_size_bytes bigint,
    p_sha256 text
)
returns uuid
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._operator();
    v_file quarantine.files;
    v_rule text;
begin
    insert into quarantine.files (
        id, tenant, folder, name, uploaded_by, submitter, object_key, size_bytes, sha256, bulk
    )
    select quarantine._new_id(), p_tenant, 'adopted', split_part(p_object_key, '/', -1), v_caller.actor,
        v_caller.submitter, p_object_key, p_size_bytes, decode(p_sha256, 'hex'), true
    from quarantine.stray_objects(array[p_object_key]) as stray
    where stray.file_id is null and p_size_bytes > 0
    returning * into v_file;

    if found then
        perform quarantine._announce(v_file, v_caller, 'file.uploaded', '{"cause": "adopted"}');
    end if;
    return v_file.id;
exception when integrity_constraint_violation then
    get stacked diagnostics v_rule = constraint_name;
    perform quarantine._refuse_setting(v_rule);
    raise;
end;
$$;

comment on function quarantine.adopt_object is
'Makes a pending file, in the folder adopted, of an object that no row names. Returns its id, or null if the object '
'is no longer stray.';
