create or replace function chain.incident_resolve(
    p_incident_id bigint,
    p_reason text,
    p_evidence text
)
returns uuid
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_reason text := chain._justification('reason', p_reason);
    v_evidence text := chain._justification('evidence', p_evidence);
    v_incident chain.incidents;
    v_job_id uuid;
begin
    select * into v_incident from chain.incidents where incident_id = p_incident_id and resolved_at is null for update;
    if not found then
        raise exception 'there is no open incident %', p_incident_id
            using errcode = 'LC016', hint = '`lazaretto incidents list` shows them.';
    end if;

    -- Only the latest run that covers the loop counts: a pass that was followed by a failure proves nothing.
    select case when state = 'ok' then job_id end into v_job_id from chain.jobs
    where instance_id = v_incident.instance_id and loop in (v_incident."loop", 'full')
        and started_at > v_incident.last_seen_at and ended_at is not null
    order by started_at desc limit 1;
    if v_job_id is null then
        raise exception 'no manual run has passed since incident % was last seen', p_incident_id using
            errcode = 'LC015',
            hint = format(
                'Repair the chain, then run `lazaretto chain verify --family %s --loop %s`.',
                (select family from chain.instances where instance_id = v_incident.instance_id),
                case v_incident."loop" when 'family' then 'full' else v_incident."loop"::text end
            );
    end if;

    update chain.incidents set
        resolved_at = clock_timestamp(),
        resolved_by = session_user,
        resolution_reason = v_reason,
        resolution_evidence = v_evidence,
        resolution_job_id = v_job_id
    where incident_id = p_incident_id;

    -- An unfinished scrub may be aiming for a forged head that the repair removed, and would never end.
    delete from chain.checkpoints
    where instance_id = v_incident.instance_id and loop = 'scrub' and cycle_completed_at is null;

    perform chain._stage_system_event('chain.incident_resolved', 'incident/' || p_incident_id, jsonb_build_object(
        'kind', v_incident.kind,
        'job_id', v_job_id,
        'reason_sha256', chain._digest(v_reason),
        'evidence_sha256', chain._digest(v_evidence)
    ));
    return v_job_id;
end;
$$;

comment on function chain.incident_resolve(bigint, text, text) is
'Closes an incident, once a manual run of the loop that found it has started later and passed. Returns that job.';
