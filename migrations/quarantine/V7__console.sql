-- The few files that wait for a person. The first predicate is that of quarantine._is_held.
create index files_held on quarantine.files (tenant, id)
where scan_status <> 'pending' and not viewable and deleted_at is null;

create index files_flagged on quarantine.files (tenant, id)
where acceptance_revoked_at is not null and deleted_at is null;

create index files_released on quarantine.files (tenant, id) where overridden_at is not null and deleted_at is null;

create index files_unfinished on quarantine.files (tenant, id) where upload_state in ('receiving', 'failed');

-- The expression is that of quarantine._triples. A file is left out until its verdict, so that it is entered only once.
create index files_by_name on quarantine.files
using gin (string_to_array(regexp_replace(lower(name), '...', '\&/', 'g'), '/'))
with (gin_pending_list_limit = 256)
where scan_status <> 'pending';

-- How many files a tenant got on a day that is over. No file's row is ever removed, so that cannot change.
create table quarantine.past_days (
    tenant text not null constraint a_day_is_of_a_tenant references quarantine.tenants,
    day date not null,
    files bigint not null,
    primary key (tenant, day)
);
