//! The central record of a chain that is in an application's database.

use serde_json::Value;
use uuid::Uuid;

calls! {
    /// This one is asked of the application's database.
    read_log(family: &str) -> one Option<Value> = "select chain.read_log($1)";
    unseen(application: &str) -> all String = "select * from chain.remote_unseen($1)";
    adopt(application: Option<&str>, family: &str, log: Option<Value>) -> one () =
        "select chain.remote_adopt($1, $2, $3)";
    mirror(token: Uuid, structure: Value, log: Option<Value>) -> one bool = "select chain.remote_mirror($1, $2, $3)";
    confirm(token: Uuid, manifest: &str, jws: &str, key_id: &str, in_bucket: bool) -> one bool =
        "select chain.remote_confirm($1, $2, $3, $4, $5)";
}
