create or replace view chain.parked_events as
select
    id,
    family,
    tenant,
    submitter,
    event_id,
    cause,
    received_at,
    parked_at,
    payload
from chain.parked;

comment on view chain.parked_events is
'Staged events that could not be chained. Each waits for chain.retry_parked or chain.dismiss_parked.';
