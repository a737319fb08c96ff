create or replace function quarantine.create_link(
    p_file_id uuid,
    p_expires_in int,
    p_caller jsonb
)
returns table (
    secret text,
    expires_at text
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'read');
    v_file quarantine.files := quarantine._find_file(p_file_id, v_caller);
    v_link quarantine.links;
begin
    perform quarantine._require_downloadable(v_file, v_caller);
    secret := quarantine._new_secret('lzl_');

    insert into quarantine.links (secret_sha256, key_id, actor, is_person, file_id, generation, expires_at)
    values (
        sha256(convert_to(secret, 'UTF8')), quarantine._key_id(v_caller), v_caller.actor, v_caller.is_person,
        v_file.id, v_file.generation, now() + make_interval(secs => coalesce(p_expires_in, 300))
    )
    returning * into v_link;

    expires_at := chain._utc(v_link.expires_at);
    perform quarantine._stage_file_event(
        v_file, v_caller, 'file.link_created', jsonb_build_object('link', v_link.id, 'expires_at', expires_at)
    );
    return next;
exception when check_violation then
    raise exception 'a link lasts 1 to 3600 seconds' using errcode = 'LZ030', hint = 'Correct expires_in.';
end;
$$;

comment on function quarantine.create_link is
'Mints the secret of a link that downloads one viewable file, by default for five minutes. The minting actor counts '
'as the downloader.';
