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
    v_link quarantine.links;
    v_file quarantine.files;
begin
    select links.* into v_link
    from quarantine.links
    join quarantine.api_keys on api_keys.id = links.key_id and api_keys.revoked_at is null
    where links.secret_sha256 = p_secret_sha256 and links.expires_at > now();

    select * into v_file from quarantine.files where id = v_link.file_id and generation = v_link.generation;
    if not found then
        raise exception 'the link has expired, or was never valid' using errcode = 'LZ042', hint = 'Ask for a new one.';
    end if;
    return quarantine._open(v_file, p_headers_only, (
        v_file.tenant, 'link:' || v_link.id, v_link.actor, v_link.is_person, '{}'::text[], null::text[], null::uuid
    ));
end;
$$;

comment on function quarantine.open_link is
'Opens the file of a download link, as it stands now. A rescan since the link was made ends the link.';
