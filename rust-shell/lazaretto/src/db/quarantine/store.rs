//! Keeping the store and the database in step: the store's marker, removals, and what `reconcile` compares.

use uuid::Uuid;

rows! {
    Marker { marker: String, marked: bool }
    NeededObject { object_key: String, file_id: Uuid, size_bytes: i64, is_part: bool }
    StrayObject { object_key: String, file_id: Option<Uuid> }
    Disagreement { finding: String, file_id: Option<Uuid>, object_key: Option<String> }
}

calls! {
    marker() -> one Marker = "select * from quarantine.store_marker()";
    record_marked() -> one () = "select quarantine.record_store_marked()";

    /// Returns how many uploads expired.
    expire() -> one i32 = "select quarantine.expire()";
    delete_old_files() -> one i32 = "select quarantine.delete_old_files()";
    claim_deletions() -> all String = "select quarantine.claim_deletions()";
    finish_deletions(keys: &[String]) -> one () = "select quarantine.finish_deletions($1)";

    needed_objects(after_key: &str, most: i32) -> all NeededObject =
        "select * from quarantine.needed_objects where object_key > $1 order by object_key limit $2";
    is_needed(key: &str) -> one bool = "select exists (select from quarantine.needed_objects where object_key = $1)";
    strays_among(keys: Vec<&str>) -> all StrayObject = "select * from quarantine.stray_objects($1)";
    discard(key: &str) -> maybe String = "select quarantine.discard_objects(array[$1])";
    adopt(tenant: &str, key: &str, size: i64, sha256: &str) -> one Option<Uuid> =
        "select quarantine.adopt_object($1, $2, $3, $4)";
    disagreements_with_chain() -> all Disagreement = "select * from quarantine.disagreements_with_chain()";
    /// What would go as soon as the policy `removing` is on again.
    waiting_removals() -> all Disagreement =
        "select 'removal_waiting_' || cause as finding, file_id, object_key::text
        from quarantine.pending_deletions, quarantine.current_policy
        where not removing and due_at <= now() and not on_hold order by 1, 2, 3";
}
