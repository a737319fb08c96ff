-- How often the removal has been claimed. Each try waits longer than the one before.
alter table quarantine.deletions add column tries int not null default 0;

-- The file that an assembled part was of. Its own bytes count as removed only after the part's.
alter table quarantine.deletions add column part_of uuid;

create index deletions_by_whole on quarantine.deletions (part_of) where part_of is not null;

-- PostgreSQL's timeline when it was last looked at. Null before the first look, and where the server will not say.
alter table quarantine.store add column timeline bigint;
