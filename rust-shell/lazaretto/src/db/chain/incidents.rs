//! Recording breaches, and what an incident admin does about them.

use serde_json::Value;
use uuid::Uuid;

use super::verification::Loop;

calls! {
    latch(token: Uuid, r#loop: Loop, kind: &str, evidence: &str, epoch: Option<i32>, shard: Option<i32>)
        -> one Option<i64> = "select chain.incident_latch($1, $2, $3, $4, $5, $6)";
    /// Returns the ids of those that nobody has acknowledged, or None if the lease has ended.
    report_objects(token: Uuid, paths: Vec<&str>, versions: Vec<Option<&str>>, are_markers: Vec<bool>)
        -> one Option<Vec<i64>> = "select chain.report_objects($1, $2, $3, $4)";

    list(resolved_too: bool) -> one Value =
        as_array!("select * from chain.incident_list where $1 or resolved_at is null order by incident_id");
    show(id: i64) -> maybe Value =
        "select to_jsonb(incident_list) || to_jsonb(incident_evidence)
        from chain.incident_list join chain.incident_evidence using (incident_id) where incident_id = $1";
    family(id: i64) -> maybe String = "select family from chain.incident_list where incident_id = $1";
    foreign_objects() -> one Value = as_array!("select * from chain.foreign_object_list order by object_id");
    acknowledge_objects(ids: &[i64], reason: &str) -> one () = "select chain.acknowledge_objects($1, $2)";
    /// Returns the id of the passing verification that allowed it.
    resolve(id: i64, reason: &str, evidence: &str) -> one Uuid = "select chain.incident_resolve($1, $2, $3)";
    /// Returns the new instance, unless the chain is in an application's database.
    succeed(id: i64, reason: &str, last_anchors: Value) -> one Option<Uuid> = "select chain.succeed($1, $2, $3)";
}
