create or replace function quarantine.open(
    p_file_id uuid,
    p_headers_only boolean,
    p_caller jsonb
)
returns quarantine.opened
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
begin
    return quarantine._open(quarantine._find_file(p_file_id, v_caller), p_headers_only, v_caller);
end;
$$;

comment on function quarantine.open is
'Checks that the file is viewable, stages file.downloaded, and says where its bytes are and what they must hash to. '
'With p_headers_only there is neither an event nor an object key.';
