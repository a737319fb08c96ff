create or replace function quarantine.stray_objects(p_object_keys text[])
returns table (
    object_key text,
    file_id uuid
)
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select listed.object_key, files.id
    from unnest(p_object_keys) as listed (object_key)
    left join quarantine.files on files.object_key = listed.object_key
    where (files.id is null or files.bytes_removed_at is not null)
        and not exists (select from quarantine.parts where parts.object_key = listed.object_key)
        and not exists (select from quarantine.pending_deletions as queued where queued.object_key = listed.object_key);
$$;

comment on function quarantine.stray_objects is
'Those of the keys that no file needs and that are not queued for removal. The file id is set where a row says that '
'these bytes were removed.';
