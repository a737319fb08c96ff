-- The few files that wait for a person. The first predicate is that of quarantine._is_held.
create index files_held on quarantine.files (tenant, id)
where scan_status <> 'pending' and not viewable and deleted_at is null;

create index files_flagged on quarantine.files (tenant, id)
where acceptance_revoked_at is not null and deleted_at is null;

create index files_released on quarantine.files (tenant, id) where overridden_at is not null and deleted_at is null;
