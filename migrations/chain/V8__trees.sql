-- A verifier of 0.1.0 takes version 2 for a breach, so a chain that has begun waits for chain.enable_proofs.
alter table chain.installation add column manifest_version int not null default 2
constraint manifests_are_of_version_1_or_2 check (manifest_version in (1, 2));

update chain.installation set manifest_version = 1 where exists (select from chain.instances);

-- Up to this seq, an anchor may be in the store alone.
alter table chain.instances add column pruned_through bigint not null default 0;

-- The transition as the key signed it. Receipts carry it, because their reader has no store.
alter table chain.signing_keys add column transition_jws text;

create table chain.trees (
    tree_id bigint generated always as identity primary key,
    instance_id uuid not null references chain.instances,
    tenant text collate "C" not null,
    size bigint not null default 0,
    root chain.hash,
    -- The first anchor that covers its last leaf. That anchor may not be signed yet.
    anchor_seq bigint not null,
    constraint a_tenant_has_one_tree unique (instance_id, tenant)
) with (fillfactor = 50);

-- No foreign key, whose check would cost more than the rest of the insert.
create table chain.leaves (
    tree_id bigint not null,
    leaf_index bigint not null,
    -- The first anchor that covers it.
    anchor_seq bigint not null,
    seq bigint not null,
    epoch int not null,
    shard int not null,
    event_hash bytea not null,
    -- End to end: the leaf's own hash, and that of each complete subtree of 2, 4, 8 or more leaves that ends with it.
    nodes bytea not null,
    primary key (tree_id, leaf_index)
);

create index leaves_by_position on chain.leaves (shard, epoch, seq);

-- What the trees must take in for an instance's next anchor.
create table chain.tree_targets (
    instance_id uuid primary key references chain.instances,
    anchor_seq bigint not null,
    tips jsonb not null,
    -- For the first anchor with trees: how far each shard had been purged.
    starts jsonb,
    -- The stretches that have no leaves yet, in order, each as {"epoch", "shard", "after", "through"}.
    remaining jsonb not null,
    aimed_at timestamptz not null
) with (fillfactor = 30);
