-- Fitness is judged when it is read, so a worker that stops reporting, or whose definitions age, turns unfit by itself.
create or replace view quarantine.scanner_status as
select
    scanners.worker,
    judged.problem,
    case judged.problem
        when 'silent' then 'The worker has stopped reporting. Start it again.'
        when 'lease_too_short' then 'Raise the policy''s lease above this worker''s scan_deadline.'
        when 'store_unreachable' then 'Run `lazaretto doctor` beside the worker.'
        when 'no_unpacker' then 'Run `lazaretto doctor` beside the worker. One of version 0.1.0 must be upgraded.'
        when 'clamd_unreachable' then 'Start clamd, and point clamd_socket at its LocalSocket.'
        when 'definitions_undated' then 'clamd has no daily database. Run freshclam.'
        when 'definitions_too_old' then 'Run freshclam, and see that it keeps running.'
        when 'probes_failed' then 'Use the configuration and signatures that `lazaretto clamd-config` writes.'
        when 'probes_pending' then 'Wait: the worker has yet to probe clamd at the current upload limit.'
    end as fix,
    scanners.failed_probes,
    not policy.scanning and scanners.may_skip and scanners.store_reachable
    and scanners.unpacker is not null as skips,
    scanners.engine,
    scanners.definitions,
    scanners.definitions_at,
    coalesce(scanners.definitions_at < now() - policy.definitions_warn_age, false) as definitions_aging,
    scanners.test_signatures,
    scanners.reported_at,
    scanners.queue_starts_at,
    scanners.unpacker
from quarantine.scanners
cross join quarantine.policy
cross join lateral (
    select case
        when scanners.reported_at < now() - policy.lease - interval '1 minute' then 'silent'
        when not quarantine.deadline_fits(scanners.deadline) then 'lease_too_short'
        when not scanners.store_reachable then 'store_unreachable'
        when scanners.unpacker is null then 'no_unpacker'
        when scanners.engine is null then 'clamd_unreachable'
        when scanners.definitions is null or scanners.definitions_at is null then 'definitions_undated'
        when scanners.definitions_at < now() - policy.definitions_max_age then 'definitions_too_old'
        when scanners.failed_probes <> '{}' then 'probes_failed'
        when scanners.failed_probes is null or coalesce(scanners.probed_bytes, 0) < policy.max_upload_bytes
            then 'probes_pending'
    end as problem
) as judged;

comment on view quarantine.scanner_status is
'Each scan worker. One with a problem is unfit and gets no files to scan.';
