create table chain.signing_keys (
    -- The RFC 7638 thumbprint.
    key_id text primary key,
    jwk jsonb not null constraint a_key_is_public_and_on_p256 check (
        jwk @> '{"kty": "EC", "crv": "P-256"}' and jwk ?& '{x, y}' and jwk - '{kty, crv, x, y}'::text[] = '{}'
    ),
    valid_from timestamptz not null default clock_timestamp(),
    valid_until timestamptz constraint a_key_ends_after_it_starts check (valid_until > valid_from),
    -- What it signs to hand over to the next key.
    transition text
);

create unique index one_key_signs_at_a_time on chain.signing_keys ((true)) where valid_until is null;

create table chain.anchors (
    instance_id uuid not null,
    seq bigint not null,
    family text collate "C" not null,
    epoch int not null,
    kind text not null constraint an_anchor_has_a_known_kind check (
        kind in ('genesis', 'periodic_tip', 'epoch_closure', 'archive_watermark', 'purge_boundary')
    ),
    recovery_token uuid not null,
    manifest jsonb not null,
    manifest_hash chain.hash not null,
    key_id text references chain.signing_keys,
    -- A remote family's key, which is none of this installation's.
    remote_key_id text,
    jws text not null,
    issued_at timestamptz not null,
    submitted_at timestamptz,
    object_version text,
    confirmed_at timestamptz,
    assurance text constraint an_anchor_has_a_known_tier check (
        assurance in ('file_system', 'object_store', 'write_once')
    ),
    primary key (instance_id, seq),
    constraint an_anchor_belongs_to_an_epoch foreign key (instance_id, epoch) references chain.epochs,
    constraint an_anchor_has_one_key check (num_nonnulls(key_id, remote_key_id) = 1),
    constraint the_first_anchor_is_the_genesis check (seq >= 1 and (seq = 1) = (kind = 'genesis')),
    constraint only_a_submitted_anchor_is_confirmed check (confirmed_at is null or submitted_at is not null),
    constraint a_confirmed_anchor_has_its_tier check ((confirmed_at is null) = (assurance is null))
);

create unique index one_anchor_awaits_the_store on chain.anchors (instance_id) where submitted_at is null;

create index anchors_by_kind on chain.anchors (instance_id, kind, seq) where kind <> 'periodic_tip';

-- No foreign key: attempts outlive an anchor that was withdrawn because its place was taken.
create table chain.anchor_attempts (
    instance_id uuid not null,
    seq bigint not null,
    id bigint generated always as identity,
    outcome text not null
    constraint an_attempt_has_a_known_outcome check (outcome in ('written', 'occupied', 'unreachable')),
    object_version text,
    attempted_at timestamptz not null default clock_timestamp(),
    primary key (instance_id, seq, id)
);

create table chain.proposed_boundaries (
    instance_id uuid not null references chain.instances,
    kind text not null
    constraint a_boundary_is_of_the_archive_or_a_purge check (kind in ('archive_watermark', 'purge_boundary')),
    boundaries jsonb not null,
    primary key (instance_id, kind)
);

create table chain.token_rotations (
    old_token uuid primary key,
    new_token uuid not null,
    instance_id uuid not null references chain.instances,
    incident_id bigint,
    reason text not null,
    rotated_by text not null default session_user,
    rotated_at timestamptz not null default clock_timestamp()
);

create table chain.store_probes (
    prober text primary key constraint the_emitter_and_the_verifier_probe check (prober in ('emitter', 'verifier')),
    is_bucket boolean not null,
    can_write boolean not null,
    can_overwrite boolean not null,
    can_delete boolean not null,
    keeps_versions boolean not null,
    -- The bucket's default retention, if it is in compliance mode.
    lock_retention interval,
    probed_at timestamptz not null default clock_timestamp()
);
