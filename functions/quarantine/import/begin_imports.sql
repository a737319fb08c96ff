-- A key is queued for removal until its import finishes, so a killed import leaves nothing behind for long.
create or replace function quarantine.begin_imports(
    p_tenant text,
    p_items jsonb
)
returns table (
    file_id uuid,
    object_key text,
    refusal text
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._operator_in(p_tenant);
    v_item jsonb;
    v_files int := 0;
    v_bytes bigint := 0;
begin
    for v_item in select jsonb_array_elements(p_items) loop
        file_id := (quarantine._by_idempotency_key(p_tenant, e'import\n' || (v_item ->> 'identity'))).id;
        object_key := null;
        refusal := null;
        if file_id is null then
            begin
                perform quarantine._check_upload(v_item, (v_item ->> 'size')::bigint, v_caller);
                perform quarantine._check_quota(p_tenant, v_files + 1, v_bytes + (v_item ->> 'size')::bigint);
            exception when sqlstate 'LZ000' then
                refusal := sqlerrm;
            end;
        end if;
        if file_id is null and refusal is null then
            v_files := v_files + 1;
            v_bytes := v_bytes + (v_item ->> 'size')::bigint;
            object_key := quarantine._object_key();
            insert into quarantine.deletions (object_key, cause, due_at)
            values (begin_imports.object_key, 'stray', now() + interval '1 day');
        end if;
        return next;
    end loop;
end;
$$;

comment on function quarantine.begin_imports is
'For each item (identity, name, folder, size), in order: the file that it became before, or why it cannot be '
'imported, or a key to copy it to.';
