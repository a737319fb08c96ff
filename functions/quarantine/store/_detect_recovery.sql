-- Point-in-time recovery and a failover each start a new timeline, and either may have lost a legal hold. So the
-- database then counts as restored, like one loaded from a dump, and removes nothing until an operator says so.
create or replace function quarantine._detect_recovery()
returns void
language plpgsql
as $$
declare
    v_timeline bigint;
begin
    -- Until the first checkpoint after a promotion, only the second of these has the new timeline.
    v_timeline := greatest((pg_control_checkpoint()).timeline_id, (pg_control_recovery()).min_recovery_end_timeline);
    update quarantine.store
    set timeline = v_timeline,
        incarnation_id = case when timeline is null then incarnation_id else gen_random_uuid() end
    where timeline is distinct from v_timeline;
exception when insufficient_privilege or feature_not_supported then
    -- A provider may withhold these functions.
    return;
end;
$$;

comment on function quarantine._detect_recovery is
'Switches the policy removing off if PostgreSQL is on another timeline than at the last call.';
