//! One tenant's export for an auditor, and how far an erasure has come.

use serde_json::Value;
use uuid::Uuid;

rows! {
    ExportPage { lines: String, next: Option<Value> }
    Erasure { events_waiting: i64, events_erased: i64, awaits_signature: bool }
}

calls! {
    export_tenant(family: &str, tenant: &str, cursor: Option<&Value>) -> one ExportPage =
        "select * from chain.export_tenant($1, $2, $3)";
    erasure(id: Uuid) -> one Erasure = "select * from chain.erasure_list where erasure_id = $1";
}
