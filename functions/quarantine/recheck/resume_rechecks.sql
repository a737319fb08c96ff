create or replace function quarantine.resume_rechecks()
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    if exists (select from quarantine.recheck_detections where paused) then
        delete from quarantine.recheck_detections;
        perform quarantine._stage_event('default', quarantine._operator(), 'policy.rechecks_resumed', 'policy', '{}');
    end if;
end;
$$;

comment on function quarantine.resume_rechecks is
'Lets rechecks go on after a burst of detections has paused them.';
