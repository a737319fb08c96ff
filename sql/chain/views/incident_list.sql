create or replace view chain.incident_list as
select
    incidents.incident_id,
    instances.family,
    incidents.epoch,
    incidents.shard,
    incidents.kind,
    incidents.loop,
    incidents.detected_at,
    incidents.last_seen_at,
    incidents.resolved_at,
    incidents.resolved_by,
    incidents.resolution_reason,
    incidents.resolution_evidence,
    incidents.resolution_job_id
from chain.incidents
inner join chain.instances on incidents.instance_id = instances.instance_id;

comment on view chain.incident_list is
'Incidents, open and resolved, without what the verifier saw.';
