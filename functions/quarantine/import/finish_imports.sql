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
    v_key text;
    v_file quarantine.files;
begin
    for v_item in select jsonb_array_elements(p_items) loop
        perform quarantine._check_upload(v_item, (v_item ->> 'size')::bigint, v_caller);
        v_key := e'import\n' || (v_item ->> 'identity');
        v_file := quarantine._create(
            v_caller, v_item, (v_item ->> 'size')::bigint, v_item ->> 'object_key', v_item ->> 'stored_sha256',
            v_key, 'imported'
        );
        delete from quarantine.deletions where object_key = v_file.object_key;
        -- With no new file, another run of the same import was quicker.
        return next coalesce(v_file.id, (quarantine._by_idempotency_key(p_tenant, v_key)).id);
    end loop;
end;
$$;

comment on function quarantine.finish_imports is
'Makes pending files, behind live uploads, of items that now also have their object_key and stored_sha256. Returns '
'their ids in order.';
