-- Many detections at once suggest a bad release of definitions, which would go on to block every file.
create or replace function quarantine._count_recheck_detection()
returns void
language plpgsql
as $$
declare
    v_count int;
begin
    -- Otherwise two workers would each miss the other's detection, and both count one too few.
    lock table quarantine.recheck_detections in exclusive mode;
    delete from quarantine.recheck_detections where detected_at < now() - interval '1 hour' and not paused;
    v_count := 1 + (select count(*) from quarantine.recheck_detections);
    insert into quarantine.recheck_detections (paused)
    select v_count >= recheck_burst and not exists (select from quarantine.recheck_detections where paused)
    from quarantine.policy
    returning case when paused then v_count end into v_count;

    if v_count is not null then
        perform quarantine._stage_event(
            'default', quarantine._service('scanner'), 'policy.rechecks_paused', 'policy',
            jsonb_build_object('detections', v_count)
        );
    end if;
end;
$$;

comment on function quarantine._count_recheck_detection is
'Notes a detection, and pauses rechecks if it is one too many within an hour.';
