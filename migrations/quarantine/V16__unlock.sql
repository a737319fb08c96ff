alter table quarantine.policy add column uploaders_unlock boolean not null default false;

-- The public half of a key pair that the worker makes when it starts, and keeps only in memory.
alter table quarantine.scanners add column unlock_key text;

alter table quarantine.files add column unlocked boolean not null default false;

-- The latest password that was tried on a file. The file itself changes only if that leads to a verdict.
create table quarantine.unlocks (
    file_id uuid primary key constraint an_unlock_is_of_a_file references quarantine.files,
    generation int not null,
    status text not null constraint an_unlock_status_is_known check (status in (
        'running', 'opened', 'wrong_password', 'unsupported', 'limits_exceeded', 'type_denied', 'interrupted'
    )),
    worker text not null,
    sealed_password bytea,
    claim_token uuid,
    requested_at timestamptz not null,
    -- The worker keeps moving this ahead. Once it has passed, the worker and its key count as gone.
    alive_until timestamptz not null,
    tries int not null,
    tries_since timestamptz not null,
    constraint only_a_running_unlock_has_a_password check ((status = 'running') = (sealed_password is not null))
);

create index unlocks_running on quarantine.unlocks (worker, requested_at) where status = 'running';

alter type quarantine.pass
add attribute with_password boolean,
-- The password opened the file, or something in it. Each of the parts has this too.
add attribute unlocked boolean,
-- The password failed on something, or what it opened failed its integrity check.
add attribute wrong_password boolean;

alter table quarantine.webhooks
drop constraint types_are_known_events_such_as_file_dot_uploaded,
add constraint types_are_known_events_such_as_file_dot_uploaded check (family is not null or types <@ '{
    file.upload_started, file.uploaded, file.upload_failed, file.scan_completed, file.malware_detected,
    file.scan_overridden, file.scan_requeued, file.accepted, file.rejected, file.acceptance_revoked,
    file.marked_reviewed, file.link_created, file.downloaded, file.damaged, file.deleted, file.bytes_removed,
    file.changed, file.download_refused, file.refused, file.unlock_tried
}');

drop function if exists quarantine.claim;
