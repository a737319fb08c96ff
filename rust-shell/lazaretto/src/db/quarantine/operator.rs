//! What an operator manages: tenants, keys, policy, legal holds and bulk rescans.

use chrono::{DateTime, Utc};
use serde_json::Value;
use uuid::Uuid;

rows! {
    /// A new key or webhook, with the secret that is shown only now.
    Created { id: Uuid, secret: String }
}

calls! {
    tenants() -> one Value = as_array!("select * from quarantine.tenant_list order by name");
    create_tenant(name: &str) -> one () = "select quarantine.create_tenant($1)";
    set_tenant(name: &str, changes: Value) -> one () = "select quarantine.set_tenant($1, $2)";

    keys() -> one Value = as_array!("select * from quarantine.key_list order by created_at");
    create_key(tenant: &str, name: &str, scopes: &[String]) -> one Created =
        "select * from quarantine.create_key($1, $2, $3)";
    revoke_key(id: Uuid) -> one () = "select quarantine.revoke_key($1)";

    policy() -> one Value = "select to_json(current_policy) from quarantine.current_policy";
    set_policy(changes: Value, tenant: Option<&str>, may_delete: bool) -> one () =
        "select quarantine.set_policy($1, $2, $3)";
    /// The caller's tenant, or without a caller the one that is named.
    tenant_policy(tenant: Option<&str>, caller: Option<&Value>) -> one Value =
        "select jsonb_object_agg(setting, value) || jsonb_build_object('sources', jsonb_object_agg(setting, source))
        from quarantine.tenant_policy($1, $2)";
    /// The caller's tenant, or without a caller all.
    usage(caller: Option<&Value>) -> one Value = as_array!("select * from quarantine.usage($1)");
    is_removing() -> one bool = "select removing from quarantine.current_policy";
    resume_rechecks() -> one () = "select quarantine.resume_rechecks()";

    holds() -> one Value = as_array!("select * from quarantine.hold_list where released_at is null order by placed_at");
    place_hold(reason: &str, file: Option<Uuid>, folder: Option<&str>, tenant: &str) -> one Uuid =
        "select quarantine.place_hold($1, $2, $3, $4)";
    files_on_hold(id: Uuid) -> one i64 = "select count(*) from quarantine.files_on_hold where hold_id = $1";
    release_hold(id: Uuid) -> one () = "select quarantine.release_hold($1)";

    /// Requeues one batch of the files after that id, and returns their ids.
    rescan_matching(
        scan_status: Option<&str>, signature: Option<&str>, from: Option<DateTime<Utc>>, before: Option<DateTime<Utc>>,
        tenant: Option<&str>, after: Option<Uuid>,
    ) -> all Uuid = "select quarantine.rescan_matching($1, $2, $3, $4, $5, $6)";
}
