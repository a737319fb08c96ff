//! Emitting anchors, and changing the keys, tokens and epochs that they rest on.

use lazaretto_anchors::Permissions;
use serde_json::Value;
use sqlx::types::Json;
use uuid::Uuid;

text_enums! {
    /// What came of writing an anchor to the store.
    Write { Written, Occupied, Unreachable }
}

rows! {
    Due { family: String, newest_jws: Option<String>, next_manifest: Option<String> }
}

calls! {
    register_key(jwk: &Value) -> one String = "select chain.register_key($1)";
    report_store(prober: &str, found: Json<&Permissions>) -> one () = "select chain.report_store($1, $2)";
    begin_genesis() -> one () = "select chain.begin_genesis()";
    due(sign_purges: bool, sign_erasures: bool) -> all Due = "select * from chain.anchors_due($1, $2)";
    token(instance: Uuid, seq: i64) -> one Uuid = "select chain.anchor_token($1, $2)";
    record_transitions(signed: Vec<&str>) -> one () = "select chain.record_transitions($1)";
    /// False if another emitter was first.
    append(manifest: &str, jws: &str, key_id: &str) -> one bool = "select chain.anchor_append($1, $2, $3)";
    submit(instance: Uuid, seq: i64, outcome: Write, version: Option<&str>) -> one () =
        "select chain.anchor_submit($1, $2, $3, $4)";

    /// False if they were on already.
    enable_proofs() -> one bool = "select chain.enable_proofs()";
    close_epoch(family: &str, next_shards: Option<i32>) -> one i32 = "select chain.close_epoch($1, $2)";
    /// Returns the transition for the old key to sign.
    rotate_key(old_id: &str, new_jwk: &Value, stored_seqs: Value) -> one String = "select chain.rotate_key($1, $2, $3)";
    rotate_token(family: &str, from: Option<Uuid>, reason: &str, incident: Option<i64>) -> one Uuid =
        "select chain.rotate_token($1, coalesce($2, (
            select recovery_token from chain.instance_list where family = $1 and sealed_at is null
        )), $3, $4)";

    /// The instances that have an anchor in the store, as a verifier's login may ask.
    anchored_for_verifier() -> all Uuid =
        "select instance_id from chain.read_instances(), chain.read_anchors(instance_id, 1, 1) as anchor
        where (anchor ->> 'written')::boolean";
    /// The same, as an operator's login may ask.
    anchored_for_operator() -> all Uuid =
        "select instance_id from chain.anchor_list where seq = 1 and submitted_at is not null";
}
