alter table chain.anchors
drop constraint an_anchor_has_a_known_kind,
add constraint an_anchor_has_a_known_kind check (
    kind in ('genesis', 'periodic_tip', 'epoch_closure', 'archive_watermark', 'purge_boundary', 'erasure')
) not valid;

alter table chain.incidents
drop constraint an_incident_has_a_known_kind,
add constraint an_incident_has_a_known_kind check (
    kind in (
        'missing_seq', 'duplicate_seq', 'out_of_order', 'wrong_link', 'wrong_hash', 'wrong_formula',
        'wrong_source', 'wrong_shard', 'derived_mismatch', 'outside_rules', 'unsafe_number', 'oversized_row',
        'undecodable_row', 'missing_head', 'extra_head', 'orphan_head', 'head_mismatch', 'rows_beyond_head',
        'bad_genesis', 'bad_epoch_link', 'foreign_rows', 'archive_boundary', 'manifest_divergence',
        'bad_anchor', 'foreign_object', 'rollback', 'wrong_tree', 'unsigned_erasure'
    )
);

create table chain.erasures (
    erasure_id uuid primary key default gen_random_uuid(),
    tenant text collate "C" not null,
    reason text not null,
    requested_by text not null default session_user,
    requested_at timestamptz not null default clock_timestamp()
);

-- What one anchor of the kind erasure commits to.
create table chain.erasure_records (
    record_sha256 chain.hash primary key,
    erasure_id uuid not null references chain.erasures,
    instance_id uuid not null references chain.instances,
    record text not null,
    -- Null until it is signed, and again if that anchor is withdrawn.
    anchor_seq bigint,
    erased_at timestamptz,
    constraint a_record_is_signed_by_an_anchor foreign key (instance_id, anchor_seq) references chain.anchors
    on delete set null (anchor_seq),
    constraint an_anchor_signs_one_record unique (instance_id, anchor_seq)
);

create unique index one_record_is_under_way on chain.erasure_records (instance_id) where erased_at is null;

-- The events that are still to be erased.
create table chain.erasure_queue (
    family text collate "C" not null,
    tenant text collate "C" not null,
    event_id uuid not null,
    erasure_id uuid not null references chain.erasures,
    record_sha256 chain.hash references chain.erasure_records,
    primary key (event_id, family, tenant)
);

-- Which record lists a position. It only says where to look: the verifier checks the record against the store.
create table chain.stubs (
    instance_id uuid not null,
    epoch int not null,
    shard int not null,
    seq bigint not null,
    record_sha256 chain.hash not null references chain.erasure_records,
    primary key (instance_id, epoch, shard, seq)
);

create index stubs_by_record on chain.stubs (record_sha256);

drop function if exists chain.anchors_due;
