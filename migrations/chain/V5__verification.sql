create domain chain.verifier_loop as text constraint a_loop_is_tail_scrub_or_family check (
    value in ('tail', 'scrub', 'family')
);

create domain chain.run_outcome as text constraint a_run_has_a_known_outcome check (
    value in ('ok', 'finding', 'halted', 'database_error', 'store_unreachable')
);

create table chain.checkpoints (
    instance_id uuid not null references chain.instances,
    epoch int,
    shard int,
    loop chain.verifier_loop not null,
    token uuid not null unique,
    owner text not null,
    lease interval not null constraint a_lease_lasts_up_to_an_hour check (lease > '0' and lease <= '1 hour'),
    acquired_at timestamptz not null,
    leased_until timestamptz not null,
    cursor_seq bigint,
    cursor_hash chain.hash,
    target_seq bigint,
    target_hash chain.hash,
    cycle_started_at timestamptz,
    cycle_completed_at timestamptz,
    -- When a scrub last reached its target, or, until one has, when the first began.
    scrubbed_since timestamptz,
    ever_completed boolean not null default false,
    -- No foreign key: the verifier must still know what it trusted when that row has gone.
    trusted_anchor_seq bigint,
    last_outcome chain.run_outcome,
    last_run_at timestamptz,
    last_success_at timestamptz,
    error_code chain.run_outcome,
    constraint a_scope_has_one_checkpoint unique nulls not distinct (instance_id, loop, epoch, shard),
    constraint only_a_shard_loop_has_a_place_and_a_cursor check (
        num_nonnulls(epoch, shard, cursor_seq, cursor_hash, target_seq, target_hash)
        = case loop when 'family' then 0 else 6 end
    ),
    constraint only_the_family_row_trusts_a_manifest check (trusted_anchor_seq is null or loop = 'family'),
    constraint only_a_scrub_has_cycles check ((loop = 'scrub') = (cycle_started_at is not null)),
    constraint a_complete_cycle_is_at_its_target check (
        cycle_completed_at is null or (cursor_seq = target_seq and cursor_hash = target_hash)
    )
) with (fillfactor = 30, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 500);

create table chain.runs (
    id bigint generated always as identity primary key,
    instance_id uuid not null references chain.instances,
    epoch int,
    shard int,
    loop chain.verifier_loop not null,
    owner text not null,
    outcome chain.run_outcome not null,
    cursor_seq bigint,
    started_at timestamptz not null,
    ended_at timestamptz not null
);

create index runs_by_end on chain.runs (ended_at);

create table chain.jobs (
    job_id uuid primary key default gen_random_uuid(),
    instance_id uuid not null references chain.instances,
    loop text not null constraint a_job_is_tail_scrub_or_full check (loop in ('tail', 'scrub', 'full')),
    requester text not null,
    state text not null default 'queued'
    constraint a_job_has_a_known_state check (state in ('queued', 'running', 'ok', 'failed')),
    token uuid unique,
    lease interval constraint a_claim_lasts_up_to_an_hour check (lease > '0' and lease <= '1 hour'),
    leased_until timestamptz,
    attempts int not null default 0,
    targets jsonb,
    found_something boolean not null default false,
    events_checked bigint not null default 0,
    error_code text constraint a_job_fails_for_a_known_reason check (
        error_code in (
            'integrity_failure', 'incomplete_coverage', 'attempts_exhausted', 'database_error', 'store_unreachable'
        )
    ),
    requested_at timestamptz not null default clock_timestamp(),
    started_at timestamptz,
    ended_at timestamptz,
    constraint only_a_running_job_is_claimed check ((state = 'running') = (token is not null)),
    constraint a_started_job_has_its_targets check ((state = 'queued') = (targets is null)),
    constraint a_failed_job_says_why check ((state = 'failed') = (error_code is not null)),
    constraint a_job_with_a_finding_is_not_ok check (not (found_something and state = 'ok')),
    constraint an_ended_job_says_when check ((state in ('ok', 'failed')) = (ended_at is not null))
);

create unique index a_family_has_one_active_job on chain.jobs (instance_id) where ended_at is null;

create table chain.incidents (
    incident_id bigint generated always as identity primary key,
    instance_id uuid not null references chain.instances,
    epoch int,
    shard int,
    kind text not null constraint an_incident_has_a_known_kind check (
        kind in (
            'missing_seq', 'duplicate_seq', 'out_of_order', 'wrong_link', 'wrong_hash', 'wrong_formula',
            'wrong_source', 'wrong_shard', 'derived_mismatch', 'outside_rules', 'unsafe_number', 'oversized_row',
            'undecodable_row', 'missing_head', 'extra_head', 'orphan_head', 'head_mismatch', 'rows_beyond_head',
            'bad_genesis', 'bad_epoch_link', 'foreign_rows', 'archive_boundary', 'manifest_divergence',
            'bad_anchor', 'foreign_object', 'rollback'
        )
    ),
    loop chain.verifier_loop not null,
    evidence text not null constraint evidence_is_bounded check (length(evidence) <= 2000),
    -- The manual job that found it, if one did.
    job_id uuid references chain.jobs on delete set null,
    detected_at timestamptz not null default clock_timestamp(),
    last_seen_at timestamptz not null default clock_timestamp(),
    resolved_at timestamptz,
    resolved_by text,
    resolution_reason text
    constraint a_reason_has_8_to_2000_characters check (length(resolution_reason) between 8 and 2000),
    resolution_evidence text
    constraint a_resolution_cites_8_to_2000_characters check (length(resolution_evidence) between 8 and 2000),
    -- Null where a successor took the place of a repair.
    resolution_job_id uuid,
    constraint a_resolution_is_whole check (
        num_nulls(resolved_at, resolved_by, resolution_reason, resolution_evidence) in (0, 4)
    )
);

create unique index one_incident_is_open_per_scope_kind_and_loop
on chain.incidents (instance_id, epoch, shard, kind, loop) nulls not distinct where resolved_at is null;

create table chain.foreign_objects (
    object_id bigint generated always as identity primary key,
    family text collate "C" not null,
    path text not null,
    version text,
    is_delete_marker boolean not null,
    found_at timestamptz not null default clock_timestamp(),
    last_seen_at timestamptz not null default clock_timestamp(),
    acknowledged_at timestamptz,
    acknowledged_by text,
    reason text,
    constraint an_object_version_is_listed_once unique nulls not distinct (path, version),
    constraint an_acknowledgement_is_whole check (num_nulls(acknowledged_at, acknowledged_by, reason) in (0, 3))
);
