create or replace view chain.settings as
select
    max_event_bytes,
    max_event_depth,
    max_batch_events,
    anchor_interval,
    idle_anchor_interval,
    scrub_interval,
    scrub_max_age,
    stale_after,
    job_attempts,
    keep_runs_for,
    boundary_interval,
    attested_lock_retention
from chain.policy;

comment on view chain.settings is
'The limits and windows in force. chain.set_policy changes them.';
