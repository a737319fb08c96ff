-- One spelling for each object, or a second row could name, and delete, the bytes of the first.
create domain quarantine.object_key as text
constraint an_object_key_is_a_plain_path_under_files check (
    starts_with(value, 'files/') and not string_to_array(value, '/') && '{"", ., ..}'
);

create table quarantine.files (
    id uuid primary key,
    tenant text not null constraint a_file_has_a_tenant references quarantine.tenants,
    folder text,
    name text,
    revision int not null default 1,
    created_at timestamptz not null default now(),
    uploaded_by text not null,
    submitter text not null,
    idempotency_sha256 bytea,
    ticket_types quarantine.media_types,

    -- What the uploader said.
    declared_size bigint,
    declared_sha256 bytea,
    declared_type text,

    -- What we stored. A resumable upload has only parts, until a pass has assembled them.
    object_key quarantine.object_key constraint an_object_belongs_to_one_file unique,
    size_bytes bigint not null constraint a_file_is_not_empty check (size_bytes > 0),
    sha256 bytea constraint a_sha256_has_32_bytes check (length(sha256) = 32),

    -- What the first pass found: the type, and the SHA-256 of each 1 MiB block, end to end.
    media_type text,
    block_digests bytea,

    upload_state text not null default 'pending',
    scan_status text not null default 'pending',
    review_status text not null default 'unreviewed',
    reason text,
    signature text,
    ever_infected boolean not null default false,
    -- A scan has held this file, and none has cleared it since.
    was_held boolean not null default false,

    backend text,
    engine text,
    definitions text,
    definitions_at timestamptz,
    test_signatures boolean not null default false,
    scanned_at timestamptz,

    -- The queue. A claim moves due_at to the end of its lease, so a lapsed claim is simply due.
    generation int not null default 1,
    bulk boolean not null default false,
    queued_at timestamptz not null default now(),
    due_at timestamptz default now(),
    attempts int not null default 0,
    outages int not null default 0,
    misread boolean not null default false,
    claim_token uuid,
    claimed_by text,
    claimed_at timestamptz,

    overridden_by text,
    overridden_at timestamptz,
    override_reason text,
    reviewed_by text,
    reviewed_at timestamptz,
    acceptance_revoked_at timestamptz,
    deleted_by text,
    deleted_at timestamptz,
    bytes_removed_at timestamptz,

    viewable boolean not null generated always as (
        upload_state = 'complete' and deleted_at is null and (
            scan_status = 'clean'
            or (scan_status = 'skipped' and (overridden_at is not null or reason is not distinct from 'scanning_off'))
        )
    ) stored,
    final boolean not null generated always as (
        scan_status <> 'pending' or upload_state = 'failed' or deleted_at is not null
    ) stored,

    constraint upload_state_is_known check (upload_state in ('receiving', 'pending', 'complete', 'failed')),
    constraint review_status_is_known check (review_status in ('unreviewed', 'accepted', 'rejected')),
    constraint the_outcome_is_in_the_table check ((
        case
            when upload_state = 'failed'
                then scan_status = 'pending'
                    and reason in ('size_mismatch', 'checksum_mismatch', 'file_type_denied', 'upload_expired')
            when scan_status = 'pending' then reason is null
            when reason = 'attempts_exhausted' then scan_status = 'error'
            when upload_state <> 'complete' then false
            when scan_status = 'clean' then reason is null and signature is null
            when scan_status = 'infected' then reason = 'malware_detected' and signature is not null and ever_infected
            when reason = 'scanning_off' then scan_status = 'skipped'
            when reason in ('identity_mismatch', 'object_missing', 'scan_engine_error') then scan_status = 'error'
            when reason in ('scan_limits_exceeded', 'scan_stream_limit_exceeded', 'encrypted', 'unsupported_container')
                then scan_status in ('skipped', 'error')
        end
    ) is true),
    constraint a_verdict_has_its_provenance check (scan_status in ('pending', 'error') or (
        scanned_at is not null and case
            when reason = 'scanning_off' then backend = 'none'
            else backend = 'clamd' and num_nulls(engine, definitions, definitions_at) = 0
        end
    ) is true),
    constraint a_verdict_has_a_type_and_a_digest_for_every_block check (scan_status in ('pending', 'error') or (
        media_type is not null and length(block_digests) = 32 * ((size_bytes + 1048575) / 1048576)
    ) is true),
    constraint an_object_has_its_digest check ((object_key is null) = (sha256 is null)),
    constraint a_verdict_is_on_one_object check (scan_status in ('pending', 'error') or object_key is not null),
    constraint a_type_is_lower_case_without_parameters check (media_type ~ '^[^A-Z; ]+/[^A-Z; ]+$'),
    constraint only_a_viewable_file_is_accepted check (review_status <> 'accepted' or viewable),
    constraint a_review_names_its_reviewer check ((review_status = 'unreviewed') = (reviewed_by is null)),
    constraint only_a_skipped_file_is_overridden check (overridden_at is null or scan_status = 'skipped'),
    constraint an_override_names_its_actor_and_reason check (
        (overridden_at is null) = (overridden_by is null)
        and (overridden_at is null or deleted_at is not null) = (override_reason is null)
    ),
    constraint an_override_reason_has_8_to_500_characters check (length(override_reason) between 8 and 500),
    constraint the_uploader_does_not_override check (overridden_by <> uploaded_by),
    constraint only_a_clean_verdict_releases_a_file_once_infected check (
        not (ever_infected and viewable) or scan_status = 'clean'
    ),
    constraint scanning_off_releases_no_held_file check (not was_held or reason is distinct from 'scanning_off'),
    constraint a_viewable_file_has_its_bytes check (bytes_removed_at is null or (final and not viewable)),
    constraint exactly_the_waiting_files_are_queued check ((due_at is null) = (final or upload_state = 'receiving')),
    constraint a_settled_file_has_no_claim check (claim_token is null or not final),
    constraint a_claim_names_its_worker_and_time check (num_nulls(claim_token, claimed_by, claimed_at) in (0, 3)),
    constraint attempts_are_not_negative check (attempts >= 0),
    constraint deletion_erases_the_free_text check (
        case when deleted_at is null then name is not null else num_nonnulls(name, folder, declared_type) = 0 end
    )
)
with (autovacuum_vacuum_scale_factor = 0.01);

create index files_queue on quarantine.files (bulk, due_at, id) where due_at is not null;
create unique index files_by_idempotency_key on quarantine.files (tenant, idempotency_sha256)
where idempotency_sha256 is not null;
-- With the name, a search for a few letters reads no rows.
create index files_by_tenant on quarantine.files (tenant, id) include (name);
create index files_by_folder on quarantine.files (tenant, folder, id) where folder is not null;
create index files_by_scan_status on quarantine.files (tenant, scan_status, id);
create index files_by_review on quarantine.files (tenant, review_status, id) where review_status <> 'unreviewed';
create index files_by_sha256 on quarantine.files (sha256);
create index files_unscanned on quarantine.files (id) where reason = 'scanning_off' and deleted_at is null;
create index files_scanned_for_test on quarantine.files (id)
where test_signatures and scan_status in ('clean', 'skipped') and deleted_at is null;

-- What a worker saw in one read of a file. The answer is clamd's, or says why there is none.
create type quarantine.pass as (
    file_id uuid,
    token uuid,
    generation int,
    -- Why it has no facts: timeout, or a cause for defer.
    unfinished text,
    -- The share of its deadline that went on waiting for its claim, probes, a slot and the store.
    waited real,
    missing boolean,
    size_bytes bigint,
    sha256 text,
    block_digests text,
    part_digests text,
    media_type text,
    answer text,
    signature text,
    engine text,
    definitions text,
    definitions_at timestamptz,
    test_signatures boolean
);

-- A checked upload, about to become a file. Without an object it is a resumable one.
create type quarantine.arrival as (
    id uuid,
    caller quarantine.caller,
    declared jsonb,
    size_bytes bigint,
    object_key text,
    sha256 text,
    idempotency_key text
);

-- A locked file and the state that it is about to get. Only a pass that read `ours` says anything about the file.
create type quarantine.ending as (
    file quarantine.files,
    upload_state text,
    scan_status text,
    reason text,
    pass quarantine.pass,
    ours boolean
);

create type quarantine.event as (
    tenant text,
    submitter text,
    payload jsonb
);

create table quarantine.scanners (
    worker text primary key,
    reported_at timestamptz not null,
    store_reachable boolean not null,
    may_skip boolean not null,
    deadline interval,
    engine text,
    definitions text,
    definitions_at timestamptz,
    test_signatures boolean not null,
    probed_bytes bigint,
    failed_probes text[],
    -- No file was due before this when the worker reported.
    queue_starts_at timestamptz not null
);

-- Where a viewable file's bytes are, and what they must hash to.
create type quarantine.opened as (
    file_id uuid,
    object_key text,
    generation int,
    name text,
    media_type text,
    size_bytes bigint,
    sha256 text,
    block_digests bytea
);
