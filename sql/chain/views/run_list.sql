create or replace view chain.run_list as
select
    instances.family,
    runs.epoch,
    runs.shard,
    runs.loop,
    runs.owner,
    runs.outcome,
    runs.cursor_seq,
    runs.started_at,
    runs.ended_at
from chain.runs
inner join chain.instances on runs.instance_id = instances.instance_id;

comment on view chain.run_list is
'The verifier''s recent finished scrubs, findings and errors.';
