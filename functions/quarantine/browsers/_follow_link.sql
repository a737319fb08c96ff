create or replace function quarantine._follow_link(p_secret_sha256 bytea)
returns table (
    file quarantine.files,
    caller quarantine.caller
)
language plpgsql
stable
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
    return query select v_file, (
        v_file.tenant, 'link:' || v_link.id, v_link.actor, v_link.is_person, '{}'::text[], null::text[], null::uuid
    )::quarantine.caller;
end;
$$;

comment on function quarantine._follow_link is
'The file of a download link, and whoever made the link as the caller. A rescan or a move ends the link.';
