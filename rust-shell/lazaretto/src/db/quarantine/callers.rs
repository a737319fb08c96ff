//! Who is calling, and the tickets and links that a caller hands on to a browser.

use serde_json::Value;
use uuid::Uuid;

use crate::db::batch::Items;

rows! {
    /// Whose actor tokens a tenant accepts.
    Trust { issuer: String, audience: String, jwks_url: Option<String>, jwks: Option<Value> }
    /// Whom a credential counts against, or why it does not work.
    Identity { holders: Option<Vec<String>>, refusal_state: Option<String>, refusal: Option<String> }
    Link { secret: String, expires_at: String }
}

calls! {
    actor_trust(caller: &Value) -> one Trust = "select * from quarantine.actor_trust($1)";
    identify(credentials: Items<'_>) -> all Identity = "select * from quarantine.identify($1)";
    create_ticket(
        folder: &str, max_bytes: Option<i64>, types: Option<Vec<String>>, max_files: Option<i32>,
        expires_in: Option<i32>, caller: &Value, metadata: Option<Value>,
    ) -> one Value = "select quarantine.create_ticket($1, $2, $3, $4, $5, $6, $7)";
    create_link(id: Uuid, expires_in: Option<i32>, caller: &Value) -> one Link =
        "select * from quarantine.create_link($1, $2, $3)";
}
