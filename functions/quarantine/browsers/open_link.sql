create or replace function quarantine.open_link(
    p_secret_sha256 bytea,
    p_headers_only boolean
)
returns quarantine.opened
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_link record;
begin
    select * into v_link from quarantine._follow_link(p_secret_sha256);
    return quarantine._open(v_link.file, p_headers_only, v_link.caller);
end;
$$;

comment on function quarantine.open_link is
'Opens the file of a download link, as it stands now.';
