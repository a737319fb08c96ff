create or replace function quarantine.finish_imports(
    p_tenant text,
    p_items jsonb
)
returns setof uuid
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._operator_in(p_tenant);
    v_item jsonb;
    v_new_files quarantine.new_file[] := array[]::quarantine.new_file[];
    v_files quarantine.files[];
begin
    for v_item in select jsonb_array_elements(p_items) loop
        perform quarantine._check_upload(v_item, (v_item ->> 'size')::bigint, v_caller);
        v_new_files := v_new_files || quarantine._new_file(
            v_caller, v_item, (v_item ->> 'size')::bigint, v_item ->> 'object_key', v_item ->> 'stored_sha256',
            e'import\n' || (v_item ->> 'identity')
        );
    end loop;
    v_files := quarantine._create_files(v_new_files, 'imported');
    delete from quarantine.deletions where object_key = any(array(select object_key from unnest(v_files)));

    -- If no file was made, another run of the same import made it first.
    return query
    select coalesce(v_files[ordinality].id, (quarantine._by_idempotency_key(p_tenant, idempotency_key)).id)
    from unnest(v_new_files) with ordinality;
end;
$$;

comment on function quarantine.finish_imports is
'Makes pending files, behind live uploads, of items that now also have their object_key and stored_sha256. Returns '
'their ids in order.';
