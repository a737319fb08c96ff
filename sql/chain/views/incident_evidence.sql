create or replace view chain.incident_evidence as
select
    incident_id,
    evidence,
    job_id
from chain.incidents;

comment on view chain.incident_evidence is
'What the verifier saw when it opened each incident.';
