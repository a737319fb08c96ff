//! Receipts, a tenant's own export, and erasure. Proofs pass through as text, so that nothing in them is rewritten.

use serde_json::Value;
use uuid::Uuid;

use crate::db::chain::proofs::ExportPage;

calls! {
    file_receipt(id: Uuid, caller: &Value) -> one String = "select quarantine.file_receipt($1, $2)::text";
    event_receipt(family: &str, event_id: Uuid, caller: &Value) -> one String =
        "select quarantine.event_receipt($1, $2, $3)::text";
    export(family: &str, cursor: Option<&Value>, caller: &Value) -> one ExportPage =
        "select * from quarantine.export_events($1, $2, $3)";
    erase(tenant: &str, subject: Value, reason: &str, for_real: bool) -> one Value =
        "select quarantine.erase($1, $2, $3, $4)";
}
