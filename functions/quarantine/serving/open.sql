create or replace function quarantine.open(
    p_file_id uuid,
    p_headers_only boolean,
    p_caller jsonb
)
returns table (
    object_key text,
    generation int,
    name text,
    media_type text,
    size_bytes bigint,
    sha256 text,
    block_digests bytea
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
    v_file quarantine.files := quarantine._find(p_file_id, v_caller);
begin
    if (select require_actor from quarantine.tenants where tenants.name = v_file.tenant) then
        perform quarantine._require_person(v_caller);
    end if;
    perform quarantine._require_viewable(v_file);
    if p_headers_only is true then
        v_file.object_key := null;
    else
        perform quarantine._announce(v_file, v_caller, 'file.downloaded');
    end if;
    return query
    select v_file.object_key, v_file.generation, v_file.name, v_file.media_type, v_file.size_bytes,
        encode(v_file.sha256, 'hex'), v_file.block_digests;
end;
$$;

comment on function quarantine.open is
'Checks that the file is viewable, stages file.downloaded, and says where its bytes are and what they must hash to. '
'With p_headers_only there is neither an event nor an object key.';
