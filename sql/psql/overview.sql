-- The state of the installation, for a login with the operator role.
select * from quarantine.backlog;

select worker, problem, fix, engine, definitions, definitions_at, reported_at
from quarantine.scanner_status
order by worker;

select tenant, upload_state, scan_status, reason, count(*) as files, pg_size_pretty(sum(size_bytes)) as size
from quarantine.file_status
where deleted_at is null
group by tenant, upload_state, scan_status, reason
order by tenant, upload_state, scan_status, reason;

select cause, on_hold, count(*) as objects, min(due_at) as next_due
from quarantine.pending_deletions
group by cause, on_hold
order by cause, on_hold;
