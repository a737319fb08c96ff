create or replace function quarantine.expire(p_limit int default 200)
returns int
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_file quarantine.files;
    v_count int := 0;
    v_purged_before timestamptz := now() - (select purge_after from chain.family_list where family = 'files');
begin
    for v_file in
        select files.* from quarantine.uploads
        join quarantine.files on files.id = uploads.file_id
        where uploads.expires_at <= now()
        limit p_limit
        for no key update skip locked
    loop
        delete from quarantine.uploads where file_id = v_file.id;
        perform quarantine._end_without_scan(v_file, 'failed', 'pending', 'upload_expired');
        v_count := v_count + 1;
    end loop;

    -- Tickets stay for a day, so that a late upload is told "expired" and not "unknown".
    delete from quarantine.tickets where expires_at < now() - interval '1 day';
    delete from quarantine.links where expires_at < now();
    delete from quarantine.refused_downloads where recorded_at < now() - interval '1 minute';
    delete from quarantine.sessions where expires_at < now();
    -- Who downloaded a file is kept no longer than the events that say so.
    if v_purged_before is not null then
        delete from quarantine.downloads where ctid = any(array(
            select ctid from quarantine.downloads
            where first_at < v_purged_before and last_at < v_purged_before
                and not exists (select from quarantine.files_on_hold where file_id = downloads.file_id)
            limit p_limit
            for update skip locked
        ));
    end if;
    return v_count;
end;
$$;

comment on function quarantine.expire is
'Fails a batch of resumable uploads that have gone quiet, and forgets old tickets, links, sessions and downloads. '
'Returns how many uploads.';
