//! Verifiers that stall or die.

use sqlx::AssertSqlSafe;

use super::rig::{Rig, event};
use crate::support::eventually;

#[tokio::test]
async fn a_dead_verifier_makes_status_stale() {
    let (rig, workers) = Rig::running().await;
    rig.sql(r#"select chain.set_policy('{"stale_after": "2 seconds"}')"#).await;
    rig.settle().await;

    drop(workers.verifier);
    eventually("it is stale", async || rig.status("audit").await.0 == 503).await;
    let (_, status) = rig.status("audit").await;
    assert_eq!((status["status"].as_str(), status["causes"][0].as_str()), (Some("stale"), Some("verifier_silent")));
    let verify = async || rig.post("/v1/chain/verify", r#"{"family": "audit"}"#).await;
    eventually("jobs are refused", async || verify().await.1["code"] == "no_verifier").await;

    let _verifier = rig.start("verifier");
    rig.settle().await;
}

#[tokio::test]
async fn a_verifier_whose_lease_was_taken_over_writes_nothing() {
    let (rig, workers) = Rig::running().await;
    drop((workers.verifier, workers.emitter));
    rig.sql(&format!("select chain.append('audit', '{}')", event("invoice/77"))).await;
    rig.tamper("update chain.events set actor = 'sam' where family = 'audit'").await;
    let shard: i32 = rig.get("select shard from chain.events where family = 'audit'").await;

    // The verifier takes the tail's lease, and then stalls on reading the rows.
    let mut obstacle = rig.db.begin().await.unwrap();
    rig.sql(
        "update chain.checkpoints set acquired_at = now() + interval '1 hour',
        leased_until = now(), last_outcome = 'ok'",
    )
    .await;
    sqlx::raw_sql("lock table chain.archived_events").execute(&mut *obstacle).await.unwrap();
    let _stalled = rig.start("verifier");
    let instance = rig.sql("select instance_id from chain.instances where family = 'audit'").await;
    let tail = format!("(instance_id, loop, shard) = ('{instance}', 'tail', {shard})");
    rig.until(&format!("select acquired_at < now() and leased_until < now() from chain.checkpoints where {tail}"))
        .await;

    let take_over = format!(
        "select chain.checkpoint_acquire(instance_id, loop, 'successor', '1 hour', epoch, shard, cursor_hash)
        from chain.checkpoints where {tail}"
    );
    assert_eq!(sqlx::query(AssertSqlSafe(take_over)).fetch_all(&rig.db).await.unwrap().len(), 1);
    let checkpoint = format!("select checkpoints::text from chain.checkpoints where {tail}");
    let before: String = rig.get(&checkpoint).await;

    obstacle.rollback().await.unwrap();
    eventually("it has seen the altered row", async || rig.log().contains("the audit chain is breached")).await;
    // A verifier is in one pass at a time, so once it has run a family loop, the stalled run is over.
    rig.sql("update chain.checkpoints set last_outcome = null where loop = 'family'").await;
    rig.until("select bool_and(last_outcome is not null) from chain.checkpoints where loop = 'family'").await;

    assert_eq!(rig.get::<String>(&checkpoint).await, before);
    assert_eq!(rig.get::<i64>("select count(*) from chain.incidents").await, 0);
}

#[tokio::test]
async fn a_family_whose_lease_cannot_be_written_holds_up_no_other() {
    let (rig, _workers) = Rig::running().await;
    let first: uuid::Uuid = rig.get("select instance_id from chain.instances where family = 'access'").await;
    rig.sql(&format!(
        "alter table chain.checkpoints add check (instance_id <> '{first}' or owner = 'test') not valid;
        update chain.checkpoints set owner = 'test', acquired_at = '2000-01-01' where instance_id = '{first}'"
    ))
    .await;
    rig.log_events(super::rig::event("later").to_string()).await;
    rig.until("select sum(verified_through) = 1 from chain.shard_status where family = 'audit'").await;
}
