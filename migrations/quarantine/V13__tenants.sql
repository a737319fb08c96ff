-- Null is for ever, and no quota.
alter table quarantine.policy
add column keep_files interval
constraint keep_files_is_1_second_to_100_years check (keep_files between '1 second' and '100 years'),
add column quota_bytes bigint,
add column quota_files bigint,
add constraint quotas_are_not_negative check (quota_bytes >= 0 and quota_files >= 0);

-- The columns of quarantine.policy for which a tenant has a value of its own.
create table quarantine.tenant_policies (
    tenant text primary key constraint a_policy_is_of_a_tenant references quarantine.tenants,
    settings jsonb not null constraint own_settings_are_an_object check (jsonb_typeof(settings) = 'object')
);

-- A tenant's usage is the sum of its lanes. A transaction changes any lane that is free, so none waits for another.
-- Under a quota, each lane also has a part of what is left, which an upload may take without looking at the others.
create table quarantine.usage_lanes (
    tenant text not null constraint usage_is_of_a_tenant references quarantine.tenants,
    files bigint not null,
    bytes bigint not null,
    spare_files bigint not null default 0,
    spare_bytes bigint not null default 0,
    changed_at timestamptz not null default clock_timestamp()
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);

-- Read newest first, a live row comes before the dead ones that a long transaction keeps.
create index usage_lanes_by_change on quarantine.usage_lanes (tenant, changed_at);

insert into quarantine.usage_lanes (tenant, files, bytes)
select
    tenant,
    count(*) as files,
    sum(size_bytes) as bytes
from quarantine.files
where deleted_at is null and bytes_removed_at is null and upload_state <> 'failed'
group by tenant;

-- The scanner time that a tenant has had lately, in lanes like its usage. The figures fade from changed_at on.
create table quarantine.scan_times (
    tenant text not null constraint scan_time_is_of_a_tenant references quarantine.tenants,
    seconds float8 not null,
    scans float8 not null,
    changed_at timestamptz not null default clock_timestamp()
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);

create index scan_times_by_change on quarantine.scan_times (tenant, changed_at);

-- With many tenants waiting, the last one that this worker's previous claim looked at.
alter table quarantine.scanners add column last_tenant text;
-- How long the file had a slot.
alter type quarantine.pass add attribute seconds real;
-- running and waiting are claim's p_running and p_waiting.
alter type quarantine.capacity
add attribute worker text,
add attribute last_tenant text,
add attribute running jsonb,
add attribute waiting text[],
add attribute has_free_slot boolean;

alter table quarantine.files add column metadata jsonb not null default '{}'
constraint metadata_is_small_and_erased_with_the_name check (
    metadata = '{}' or (deleted_at is null and octet_length(metadata::text) <= 4096)
);
alter table quarantine.files add column renamed boolean not null default false;
alter table quarantine.tickets add column metadata jsonb not null default '{}';

-- One row for each pair in a file's metadata. Unlike a GIN index, this gives a pair's files in the order of their ids.
create table quarantine.metadata_index (
    digest uuid not null,
    file_id uuid not null,
    primary key (digest, file_id)
);

create index files_queue_by_tenant on quarantine.files (bulk, tenant, due_at, id) where due_at is not null;
create index files_not_deleted on quarantine.files (tenant, id) where deleted_at is null;
create index files_by_uploader on quarantine.files (tenant, uploaded_by, id) where deleted_at is null;
create index files_by_whole_name on quarantine.files (tenant, name, id) where name is not null;

-- When a refused download was last recorded, for each file and actor. It is kept for a minute.
create table quarantine.refused_downloads (
    file_and_actor_sha256 bytea primary key,
    recorded_at timestamptz not null default now()
);

-- An endpoint with a family gets all of its tenant's events there. Without one, it gets those about files.
alter table quarantine.webhooks
add column family text,
add constraint only_a_tenant_endpoint_has_a_family check (tenant is not null or family is null),
drop constraint types_are_known_events_such_as_file_dot_uploaded,
add constraint types_are_known_events_such_as_file_dot_uploaded check (family is not null or types <@ '{
    file.upload_started, file.uploaded, file.upload_failed, file.scan_completed, file.malware_detected,
    file.scan_overridden, file.scan_requeued, file.accepted, file.rejected, file.acceptance_revoked,
    file.marked_reviewed, file.link_created, file.downloaded, file.damaged, file.deleted, file.bytes_removed,
    file.changed, file.download_refused
}');

-- The feed now serves every event, and not only those about files.
drop index chain.events_of_the_feed, chain.archived_events_instance_id_epoch_shard_tenant_seq_idx;
create index events_of_the_feed on chain.events (instance_id, epoch, shard, tenant, seq) with (deduplicate_items = off);
create index archived_events_of_the_feed on chain.archived_events (instance_id, epoch, shard, tenant, seq)
with (deduplicate_items = off);

drop function if exists
quarantine.set_policy, quarantine.list, quarantine.create_ticket, quarantine.add_webhook, quarantine.claim,
quarantine.feed, quarantine.feed_news, quarantine._feed_page, quarantine._feed_events, quarantine._feed_shard,
quarantine._feed_start, quarantine._feed_epochs, quarantine._last_feed_epoch, quarantine._changed_tenants,
quarantine._skip_quiet_webhooks, quarantine._removal_time, quarantine._next_recheck, quarantine._lease_files,
quarantine._delete;
