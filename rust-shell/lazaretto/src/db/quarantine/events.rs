//! A tenant's way to the chain: logging, searching, following and verifying its events.

use serde_json::Value;
use serde_json::value::RawValue;
use sqlx::types::Json;
use uuid::Uuid;

rows! {
    FeedPage { page: Json<Box<RawValue>>, tenant: String }
    FeedChanges {
        /// To pass to the next call.
        place: Value,
        /// None stands for all.
        tenants: Option<Vec<String>>,
    }
}

calls! {
    log(family: &str, events: &[&str], caller: &Value) -> one Vec<Uuid> = "select quarantine.log_events($1, $2, $3)";
    search<T>(family: &str, filter: Value, cursor: Option<&str>, limit: Option<i32>, caller: &Value) -> json T =
        "select quarantine.search_events($1, $2, $3, $4, $5)";
    attest(family: &str, event_id: Uuid, caller: &Value) -> one Value = "select quarantine.attest_event($1, $2, $3)";
    chain_status(family: Option<&str>, caller: &Value) -> one Value = "select quarantine.chain_status($1, $2)";
    /// Returns the job's id.
    verify(family: &str, r#loop: &str, caller: &Value) -> one Uuid = "select quarantine.verify_chain($1, $2, $3)";
    verify_job<T>(id: Uuid, caller: &Value) -> json T = "select quarantine.verify_job($1, $2)";

    feed(after: Option<&str>, limit: Option<i32>, caller: &Value, family: Option<&str>) -> one FeedPage =
        "select quarantine.feed($1, $2, $3, $4) as page, quarantine.feed_tenant($3) as tenant";
    feed_changes(since: Option<&Value>, family: Option<&str>) -> one FeedChanges =
        "select * from quarantine.feed_news($1, $2)";
}
