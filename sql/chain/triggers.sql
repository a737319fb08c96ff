create or replace trigger events_never_change
before truncate on chain.events
for each statement execute function chain._refuse_change();

create or replace trigger an_erasure_is_anchored_first
before update on chain.events
for each row execute function chain._refuse_unsigned_erasure();

create or replace trigger archived_events_never_change
before truncate on chain.archived_events
for each statement execute function chain._refuse_change();

create or replace trigger an_erasure_is_anchored_first
before update on chain.archived_events
for each row execute function chain._refuse_unsigned_erasure();

create or replace trigger an_event_leaves_only_for_the_archive
after delete on chain.events
for each row execute function chain._refuse_unarchived();

create or replace trigger a_purge_is_anchored_first
after delete on chain.archived_events referencing old table as removed
for each statement execute function chain._refuse_unanchored_purge();

create or replace trigger rotations_never_change
before update or delete or truncate on chain.token_rotations
for each statement execute function chain._refuse_change();

create or replace trigger a_stored_anchor_stays
before delete on chain.anchors
for each row when (old.submitted_at is not null) execute function chain._refuse_unpruned();

create or replace trigger attempts_never_change
before update or truncate on chain.anchor_attempts
for each statement execute function chain._refuse_change();

create or replace trigger an_attempt_stays_with_its_anchor
before delete on chain.anchor_attempts
for each row execute function chain._refuse_unpruned();

create or replace trigger leaves_never_change
before update or delete or truncate on chain.leaves
for each statement execute function chain._refuse_change();

create or replace trigger what_was_signed_never_changes
before update of
instance_id, seq, family, epoch, kind, recovery_token, manifest, manifest_hash, key_id, remote_key_id, jws, issued_at
or truncate on chain.anchors
for each statement execute function chain._refuse_change();

create or replace trigger what_was_found_never_changes
before update of instance_id, epoch, shard, kind, loop, evidence, detected_at or delete or truncate on chain.incidents
for each statement execute function chain._refuse_change();

create or replace trigger what_was_hashed_under_a_family_never_changes
before update of family, source, fields, required, type_prefixes, internal, application, remote_family
or truncate on chain.families
for each statement execute function chain._refuse_change();

-- A remote family that has an instance is protected by that instance's foreign key.
create or replace trigger a_local_family_stays
before delete on chain.families
for each row when (old.application is null) execute function chain._refuse_change();

create or replace trigger a_retention_floor_only_rises
before update on chain.families
for each row when (new.retention_floor < old.retention_floor) execute function chain._refuse_change();
