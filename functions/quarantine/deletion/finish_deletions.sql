create or replace function quarantine.finish_deletions(p_object_keys text[])
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_removed quarantine.deletions[];
begin
    perform from quarantine.files
    where id = any(array(select file_id from quarantine.deletions where object_key = any(p_object_keys)))
    order by id
    for no key update;

    with removed as (
        delete from quarantine.deletions
        where object_key = any(p_object_keys) and begun
            -- A resumable upload can be rebuilt from its parts, so it stays queued until they are gone too.
            and not exists (
                select from quarantine.deletions as part
                where part.part_of = deletions.file_id and not (part.object_key = any(p_object_keys) and part.begun)
            )
        returning deletions as deletion
    )
    select array_agg(deletion) into v_removed from removed;
    delete from quarantine.parts where object_key = any(array(select object_key::text from unnest(v_removed)));
    insert into quarantine.deletions (object_key, cause, due_at)
    select object_key, 'late_write', now() + upload_ttl from unnest(v_removed), quarantine.policy where maybe_unwritten;

    perform quarantine._confirm_removal(file_id, min(cause)) from unnest(v_removed)
    where file_id is not null
    group by file_id;
end;
$$;

comment on function quarantine.finish_deletions is
'Takes claimed objects off the queue, once they can no longer be read from the store. One that may yet be written '
'comes due again after upload_ttl.';
