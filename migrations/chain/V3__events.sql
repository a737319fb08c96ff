-- Neither this table nor `events` has a foreign key, which would make every writer share a lock on one parent row.
create table chain.staged (
    id bigint generated always as identity,
    family text collate "C" not null,
    tenant text collate "C" not null,
    submitter text not null,
    event_id uuid not null,
    route bigint not null constraint a_route_is_not_negative check (route >= 0),
    received_at timestamptz not null default clock_timestamp(),
    payload jsonb not null,
    payload_bytes int not null,
    primary key (family, id)
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000, vacuum_truncate = false);

-- Not unique, so that no writer waits for another. The drainer settles ids that raced.
create index staged_by_event_id on chain.staged (event_id) with (deduplicate_items = off);

create table chain.parked (
    like chain.staged,
    cause text not null constraint a_parked_row_has_a_known_cause check (cause in ('conflicting_id', 'unchainable')),
    parked_at timestamptz not null default clock_timestamp(),
    primary key (id)
);

create table chain.events (
    instance_id uuid not null,
    seq bigint not null constraint seqs_count_from_1 check (seq >= 1),
    epoch int not null,
    shard int not null,
    event_id uuid not null,
    received_at timestamptz not null,
    occurred_at timestamptz not null,
    chained_at timestamptz not null default statement_timestamp(),
    formula_version int not null,
    family text collate "C" not null,
    source text not null,
    tenant text collate "C" not null,
    submitter text not null,
    event_type text collate "C",
    actor text collate "C",
    resource text collate "C",
    previous_hash chain.hash not null,
    event_hash chain.hash not null,
    payload jsonb not null,
    constraint a_position_holds_one_event primary key (family, instance_id, epoch, shard, seq),
    constraint an_event_id_is_chained_once unique (event_id, family, tenant)
);

-- No two entries are alike, so looking for some to merge before each page split would be wasted.
create index events_by_time on chain.events (tenant, family, occurred_at) with (deduplicate_items = off);
create index events_by_type on chain.events (event_type, tenant, family, occurred_at) with (deduplicate_items = off);
create index events_by_actor on chain.events (actor, tenant, family, occurred_at) with (deduplicate_items = off);
create index events_by_resource on chain.events (resource, tenant, family, occurred_at) with (deduplicate_items = off);
create index events_of_the_feed on chain.events (instance_id, epoch, shard, tenant, seq) with (deduplicate_items = off)
where event_type like 'file.%';

create table chain.archived_events (like chain.events including all);

create table chain.holds (
    hold_id uuid not null,
    family text collate "C" not null references chain.families,
    -- Null stands for every tenant, or every resource.
    tenant text collate "C",
    resource text collate "C",
    reason text not null,
    placed_by text not null default session_user,
    placed_at timestamptz not null default clock_timestamp(),
    -- Whether it came with a hold on files, and so ends only with that.
    for_files boolean not null default false,
    constraint a_hold_names_a_resource_once unique nulls not distinct (hold_id, resource)
);

create index holds_by_resource on chain.holds (family, resource);
