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
    v_caller quarantine.caller := quarantine._operator_in(p_tenant);
    v_labels jsonb := jsonb_build_object('folder', 'adopted', 'name', split_part(p_object_key, '/', -1));
begin
    return (
        select (quarantine._create_files(
            array[quarantine._new_file(v_caller, v_labels, p_size_bytes, p_object_key, p_sha256)], 'adopted'
        ))[1].id
        from quarantine.stray_objects(array[p_object_key]) as stray
        where stray.file_id is null and p_size_bytes > 0
    );
end;
$$;

comment on function quarantine.adopt_object is
'Makes a pending file, in the folder adopted, of an object that no row names. Returns its id, or null if the object '
'is empty or no longer stray.';
