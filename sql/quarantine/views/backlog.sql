create or replace view quarantine.backlog as
select
    count(*) as pending,
    count(*) filter (where claim_token is not null) as scanning,
    count(*) filter (where claim_token is null and (attempts > 0 or outages > 0)) as retrying,
    count(*) filter (where bulk) as bulk,
    coalesce(now() - min(queued_at), interval '0') as oldest_pending_age,
    coalesce(
        now() - min(queued_at) filter (where not bulk) > (select policy.backlog_warn_age from quarantine.policy), false
    ) as late,
    (select not policy.scanning from quarantine.policy) as scanning_off,
    exists (select 1 from quarantine.recheck_detections where recheck_detections.paused) as rechecks_paused,
    (select count(*) from quarantine.rechecks where rechecks.definitions_at = '-infinity') as to_judge_again
from quarantine.files
where due_at is not null;

comment on view quarantine.backlog is
'The files that wait for a verdict, in one row. Late means that a live upload has waited past backlog_warn_age.';
