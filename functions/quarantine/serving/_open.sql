create or replace function quarantine._open(
    p_file quarantine.files,
    p_headers_only boolean,
    p_caller quarantine.caller
)
returns quarantine.opened
language plpgsql
as $$
begin
    perform quarantine._require_downloadable(p_file, p_caller);
    if p_headers_only is not true then
        perform quarantine._stage_file_event(p_file, p_caller, 'file.downloaded');
        insert into quarantine.downloads (file_id, actor, lane, downloads, first_at, last_at)
        values (p_file.id, p_caller.actor, pg_backend_pid() % 8, 1, now(), now())
        on conflict (file_id, actor, lane) do update set downloads = downloads.downloads + 1, last_at = now();
    end if;
    return (
        p_file.id,
        case when p_headers_only is not true then p_file.object_key::text end,
        p_file.generation,
        p_file.name,
        p_file.media_type,
        p_file.size_bytes,
        encode(p_file.sha256, 'hex'),
        p_file.block_digests
    );
end;
$$;

comment on function quarantine._open is
'The one way to a file''s bytes: checks that it may be downloaded, and stages file.downloaded.';
