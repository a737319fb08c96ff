-- How often the removal has been claimed. Each try waits longer than the one before.
alter table quarantine.deletions add column tries int not null default 0;

-- The file that an assembled part was of. Its own bytes count as removed only after the part's.
alter table quarantine.deletions add column part_of uuid;

create index deletions_by_whole on quarantine.deletions (part_of) where part_of is not null;

-- PostgreSQL's timeline when it was last looked at. Null before the first look, and where the server will not say.
alter table quarantine.store add column timeline bigint;

-- An unregistered object is one that an upload was about to complete. See reserve_objects.
alter table quarantine.deletions
drop constraint a_deletion_has_a_known_cause,
add constraint a_deletion_has_a_known_cause check (
    cause in ('deleted', 'failed', 'infected', 'error', 'stray', 'assembled', 'late_write', 'unregistered')
),
drop constraint a_files_own_bytes_name_it,
add constraint a_files_own_bytes_name_it check (
    (file_id is null) = (cause in ('stray', 'assembled', 'late_write', 'unregistered'))
);
