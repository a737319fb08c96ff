//! Managing webhook endpoints, and delivering to them.

use serde_json::Value;
use sqlx::types::Json;
use uuid::Uuid;

use super::operator::Created;

rows! {
    Claim {
        id: Uuid,
        /// None if the endpoint has just been paused, because the events at its cursor are gone.
        token: Option<Uuid>,
        url: String,
        secrets: Vec<String>,
        timeout_seconds: f64,
        events: Json<Vec<Value>>,
    }
}

calls! {
    list() -> one Value = as_array!("select * from quarantine.webhook_list order by created_at");
    show(id: Uuid) -> maybe Value = "select to_jsonb(webhook_list) from quarantine.webhook_list where id = $1";
    add(
        url: &str, tenant: Option<&str>, types: &[String], after: &str, timeout_seconds: f64, allow_http: bool,
        family: Option<&str>,
    ) -> one Created = "select * from quarantine.add_webhook($1, $2, $3, $4, $5 * interval '1 s', $6, $7)";
    remove(id: Uuid) -> one () = "select quarantine.remove_webhook($1)";
    pause(id: Uuid) -> one () = "select quarantine.pause_webhook($1)";
    resume(id: Uuid) -> one () = "select quarantine.resume_webhook($1)";
    replay(id: Uuid, after: &str) -> one () = "select quarantine.replay_webhook($1, $2)";
    /// Returns the new secret.
    rotate(id: Uuid, overlap_seconds: f64) -> one String = "select quarantine.rotate_webhook($1, $2 * interval '1 s')";

    claim() -> all Claim = "select * from quarantine.claim_webhooks()";
    /// Returns the endpoint's new state, for the log.
    finish(token: Option<Uuid>, delivered: i32, error: Option<&str>, retry_after_seconds: Option<f64>) -> one String =
        "select quarantine.finish_webhook($1, $2, $3, $4 * interval '1 s')";
    count_stuck() -> one i64 = "select count(*) from quarantine.webhook_list where stuck";
}
