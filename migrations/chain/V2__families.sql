do $$
begin
    if current_setting('server_encoding') <> 'UTF8' then
        raise exception 'the database must have the encoding UTF8, because hashes are taken over UTF-8 text';
    end if;
end;
$$;

create domain chain.hash as bytea constraint a_hash_has_32_bytes check (octet_length(value) = 32);

create table chain.policy (
    only_row boolean primary key default true constraint there_is_one_policy check (only_row),
    max_event_bytes int not null default 65536
    constraint an_event_may_have_4_kib_to_1_mib check (max_event_bytes between 4096 and 1048576),
    max_event_depth int not null default 32
    constraint an_event_may_nest_4_to_64_deep check (max_event_depth between 4 and 64),
    max_batch_events int not null default 10000
    constraint a_batch_may_have_1_to_100000_events check (max_batch_events between 1 and 100000),
    anchor_interval interval not null default '30 seconds',
    idle_anchor_interval interval not null default '1 hour',
    scrub_interval interval not null default '1 minute',
    scrub_max_age interval not null default '3 days',
    stale_after interval not null default '2 minutes'
    constraint staleness_takes_a_second_or_more check (stale_after >= '1 second'),
    job_attempts int not null default 3 constraint a_job_gets_an_attempt check (job_attempts >= 1),
    keep_runs_for interval not null default '7 days'
    constraint runs_and_jobs_stay_a_week_or_more check (keep_runs_for >= '7 days'),
    boundary_interval interval not null default '1 hour'
    constraint boundaries_wait_no_negative_time check (boundary_interval >= '0'),
    -- An operator's word for how long the store locks an anchor, where the bucket will not say.
    attested_lock_retention interval,
    constraint new_events_bring_the_anchor_forward check (anchor_interval between '0' and idle_anchor_interval),
    constraint a_scrub_is_due_before_it_is_stale check (scrub_interval between '0' and scrub_max_age)
);

insert into chain.policy default values;

create table chain.families (
    family text collate "C" primary key
    constraint a_family_name_is_a_short_slug check (family ~ '^[a-z][a-z0-9_-]{0,39}$'),
    source text not null default 'lazaretto'
    constraint a_source_is_a_short_slug check (source ~ '^[a-z][a-z0-9_.-]{0,62}$'),
    -- For the next epoch. Each epoch keeps the count that it began with.
    shard_count int not null default 4 constraint a_family_has_1_to_64_shards check (shard_count between 1 and 64),
    -- The closed set of top-level keys, each with its kind.
    fields jsonb not null,
    required text[] not null,
    -- What `type` must start with. Null allows any.
    type_prefixes text[],
    internal boolean not null default false,
    retention_floor interval not null default '0' constraint a_floor_is_not_negative check (retention_floor >= '0'),
    archive_after interval not null default '1 year' constraint an_age_is_not_negative check (archive_after >= '0'),
    -- Null keeps events for good.
    purge_after interval,
    -- For a remote family: the application whose database has its events, and its name there.
    application text constraint an_application_is_a_short_slug check (application ~ '^[a-z][a-z0-9_-]{0,39}$'),
    remote_family text,
    constraint a_remote_family_has_both_names check ((application is null) = (remote_family is null)),
    constraint a_remote_family_is_registered_once unique (application, remote_family),
    constraint a_purge_waits_for_the_floor_and_the_archive check (
        purge_after >= greatest(retention_floor, archive_after)
    ),
    constraint each_field_has_a_known_kind check (
        jsonb_typeof(fields) = 'object'
        and jsonb_path_query_array(fields, '$.*') <@ '["text", "time", "list", "object"]'
    ),
    constraint required_fields_are_fields check (fields ?& required),
    constraint the_event_id_is_not_a_field check (not fields ? 'event_id'),
    constraint searchable_fields_keep_their_kind check (
        '{"type": "text", "action": "text", "actor": "text", "resource": "text", "occurred_at": "time"}' || fields
        @> '{"type": "text", "action": "text", "actor": "text", "resource": "text", "occurred_at": "time"}'
    )
);

insert into chain.families (family, fields, required, type_prefixes, internal, retention_floor) values
(
    'files',
    '{"type": "text", "actor": "text", "resource": "text", "data": "object"}',
    '{type, actor, resource}',
    '{file., policy., key., tenant., hold., webhook., object., chain.}',
    true,
    '0'
),
(
    'audit',
    '{"type": "text", "actor": "text", "resource": "text", "occurred_at": "time", "data": "object"}',
    '{type, actor, resource}',
    null,
    false,
    '0'
),
(
    'access',
    '{
        "actor": "text", "occurred_at": "time", "purpose_code": "text", "data_elements": "list", "action": "text",
        "resource": "text", "originating_system": "text", "outcome": "text", "request_id": "text", "address": "text"
    }',
    '{actor, purpose_code, data_elements, action, resource, originating_system, outcome}',
    null,
    false,
    '7 years'
);

create table chain.loggers (
    login name not null,
    family text collate "C" not null references chain.families,
    tenant text not null constraint a_tenant_has_a_short_name check (octet_length(tenant) between 1 and 200),
    primary key (login, family)
);

create table chain.instances (
    instance_id uuid primary key default gen_random_uuid(),
    family text collate "C" not null references chain.families,
    recovery_token uuid not null default gen_random_uuid(),
    -- The anchor head: the seq of the newest anchor, or 0 before genesis.
    anchor_seq bigint not null default 0,
    created_at timestamptz not null default clock_timestamp(),
    -- When it was given up as breached.
    sealed_at timestamptz,
    -- What a successor's genesis says of the instances before it.
    succeeds jsonb
);

create unique index a_family_has_one_instance on chain.instances (family) where sealed_at is null;

create table chain.epochs (
    instance_id uuid not null references chain.instances,
    epoch int not null constraint epochs_count_from_1 check (epoch >= 1),
    family text collate "C" not null references chain.families,
    state text not null default 'installing'
    constraint an_epoch_has_a_known_state check (state in ('installing', 'active', 'closing', 'anchored', 'closed')),
    shard_count int not null constraint an_epoch_has_1_to_64_shards check (shard_count between 1 and 64),
    formula_version int not null default 1,
    routing_version int not null default 1,
    -- The hash of the manifest that closed the epoch before. Zeros in the first.
    opened_from chain.hash not null default decode(repeat('00', 32), 'hex'),
    primary key (instance_id, epoch)
);

create unique index a_family_has_one_active_epoch on chain.epochs (family) where state = 'active';

create table chain.heads (
    family text collate "C" not null,
    instance_id uuid not null,
    epoch int not null,
    shard int not null,
    seq bigint not null default 0,
    hash chain.hash not null,
    -- Rows up to this seq are in the archive, and the rest are live.
    archived_through bigint not null default 0,
    -- Rows up to this seq are gone, and the last of them had this hash.
    purged_through bigint not null default 0,
    purged_hash chain.hash,
    primary key (instance_id, epoch, shard),
    constraint only_the_archive_is_purged check (purged_through <= greatest(archived_through, 0)),
    constraint a_purge_leaves_its_last_hash check ((purged_through = 0) = (purged_hash is null)),
    constraint a_head_belongs_to_an_epoch foreign key (instance_id, epoch) references chain.epochs,
    constraint the_archive_ends_at_or_before_the_head check (archived_through between 0 and seq)
) with (fillfactor = 20, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 500);

-- Autovacuum never analyses tables this small, and the planner's guess at their size makes it compile chain.status.
analyze chain.policy, chain.families;
