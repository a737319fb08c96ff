//! Two real connections, the second of which is seen to block on the first.

use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Postgres, Row, Transaction};

use crate::support::api::id;
use crate::support::sha256;
use crate::support::{Backend, Stack};

const FIT: &str = r#"'{
    "engine": "1", "definitions": "1", "definitions_at": "now", "failed_probes": [], "probed_bytes": 1048576,
    "unpacker": []
}'"#;

/// No worker runs: the tests play two, named `a` and `b`.
async fn with_a_pending_file() -> (Stack, Value) {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.serve(&["--role", "api"]).await;
    stack
        .sql(&format!("select quarantine.report_scanner(worker, {FIT}) from unnest('{{a,b}}'::text[]) as worker"))
        .await;
    let file = stack.api.upload("some text").await;
    (stack, file)
}

async fn with_a_clean_file() -> (Stack, Value) {
    let (stack, file) = with_a_pending_file().await;
    stack.sql(&settle(&file, &stack.sql(&claim("a")).await, "ok")).await;
    (stack, file)
}

fn claim(worker: &str) -> String {
    format!("select to_jsonb(claimed) from quarantine.claim('{worker}') as claimed")
}

fn settle(file: &Value, claim: &str, answer: &str) -> String {
    let facts = json!({
        "sha256": file["sha256"], "block_digests": file["sha256"], "media_type": "text/plain", "answer": answer,
        "signature": (answer == "found").then_some("Bad"), "engine": "1", "definitions": "1", "definitions_at": "now",
    });
    format!("select outcome from quarantine.settle('{claim}'::jsonb || '{facts}')")
}

/// The first column, or the SQLSTATE of a refusal.
async fn run(transaction: &mut Transaction<'_, Postgres>, statement: &str) -> String {
    match sqlx::raw_sql(AssertSqlSafe(statement)).fetch_all(&mut **transaction).await {
        Ok(rows) => rows.first().map(|row| row.get_unchecked(0)).unwrap_or_default(),
        Err(error) => lazaretto::db::sqlstate(&error).unwrap().to_owned(),
    }
}

/// Runs `first`, and commits it only once `second` waits for it.
async fn race(stack: &Stack, first: &str, second: &str) -> (String, String) {
    let (mut leader, mut follower) = (stack.db.begin().await.unwrap(), stack.db.begin().await.unwrap());
    let led = run(&mut leader, first).await;
    let (followed, ()) = tokio::join!(run(&mut follower, second), async {
        let waiting =
            "select count(*) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
        stack.until_sql(waiting, "1").await;
        leader.commit().await.unwrap();
    });
    follower.commit().await.unwrap();
    (led, followed)
}

#[tokio::test]
async fn two_workers_cannot_both_claim_a_file() {
    let (stack, _) = with_a_pending_file().await;
    let mut first = stack.db.begin().await.unwrap();
    assert_ne!(run(&mut first, &claim("a")).await, "");
    assert_eq!(stack.sql(&claim("b")).await, "");
    first.commit().await.unwrap();
    assert_eq!(stack.sql(&claim("b")).await, "");
}

#[tokio::test]
async fn one_claim_settled_twice_makes_one_transition_and_one_event() {
    let (stack, file) = with_a_pending_file().await;
    let claimed = stack.sql(&claim("a")).await;
    let outcomes = race(&stack, &settle(&file, &claimed, "found"), &settle(&file, &claimed, "ok")).await;
    assert_eq!(outcomes, ("infected".into(), "stale".into()));
    assert_eq!(stack.column(&file, "(scan_status, revision)").await, "(infected,2)");
    assert_eq!(stack.story(&file).await, "uploaded scan_completed malware_detected");
}

#[tokio::test]
async fn a_worker_that_settles_during_a_takeover_is_stale() {
    let (stack, file) = with_a_pending_file().await;
    let lapsed = stack.sql(&claim("a")).await;
    stack.sql("update quarantine.files set due_at = now()").await;
    let (taken_over, late) = race(&stack, &claim("b"), &settle(&file, &lapsed, "ok")).await;
    assert_eq!((&*late, &*stack.story(&file).await), ("stale", "uploaded"));
    assert_eq!(stack.sql(&settle(&file, &taken_over, "ok")).await, "clean");
    assert_eq!(stack.story(&file).await, "uploaded scan_completed");
}

#[tokio::test]
async fn a_file_deleted_during_its_pass_is_not_settled() {
    let (stack, file) = with_a_pending_file().await;
    let settling = settle(&file, &stack.sql(&claim("a")).await, "ok");
    assert_eq!(race(&stack, &format!("select quarantine.delete('{}')", id(&file)), &settling).await.1, "stale");
    assert_eq!(stack.story(&file).await, "uploaded deleted");
}

#[tokio::test]
async fn accept_and_rescan_never_leave_an_accepted_unviewable_file() {
    for accept_leads in [true, false] {
        let (stack, file) = with_a_clean_file().await;
        let [accept, rescan] = ["accept", "rescan"].map(|call| format!("select quarantine.{call}('{}')", id(&file)));
        if accept_leads {
            race(&stack, &accept, &rescan).await;
            assert!(stack.story(&file).await.ends_with("accepted scan_requeued acceptance_revoked"));
        } else {
            assert_eq!(race(&stack, &rescan, &accept).await.1, "LZ021");
        }
        assert_eq!(stack.column(&file, "(scan_status, review_status)").await, "(pending,unreviewed)");
    }
}

#[tokio::test]
async fn a_new_keep_time_waits_for_a_rescan() {
    let (stack, file) = with_a_pending_file().await;
    stack.sql(&settle(&file, &stack.sql(&claim("a")).await, "found")).await;
    let mut rescans = stack.db.begin().await.unwrap();
    run(&mut rescans, "lock table quarantine.deletions in row exclusive mode").await;
    tokio::join!(stack.policy(json!({"keep_infected": "90 days"})), async {
        stack
            .until_sql(
                "select count(*) from pg_locks where relation = 'quarantine.deletions'::regclass and not granted",
                "1",
            )
            .await;
        assert!(run(&mut rescans, &format!("select quarantine.rescan('{}')", id(&file))).await.contains("pending"));
        rescans.commit().await.unwrap();
    });
}

#[tokio::test]
async fn a_hold_being_placed_stops_a_deletion() {
    let (stack, file) = with_a_clean_file().await;
    let hold = format!("select quarantine.place_hold('a lawsuit', '{}')", id(&file));
    assert_eq!(race(&stack, &hold, &format!("select quarantine.delete('{}')", id(&file))).await.1, "LZ027");
}

#[tokio::test]
async fn a_hold_stops_a_deletion_and_an_expiry_at_any_isolation_level() {
    for level in ["repeatable read", "serializable"] {
        for destroy in ["select quarantine.delete(id) from quarantine.files", "select quarantine.claim_deletions()"] {
            let (stack, file) = with_a_pending_file().await;
            stack.policy(json!({"keep_infected": "0"})).await;
            stack.sql(&settle(&file, &stack.sql(&claim("a")).await, "found")).await;

            let mut destroyer = stack.db.begin().await.unwrap();
            run(&mut destroyer, &format!("set transaction isolation level {level}; select 'a snapshot'")).await;
            stack.sql(&format!("select quarantine.place_hold('a lawsuit', '{}')", id(&file))).await;
            assert_eq!(run(&mut destroyer, destroy).await, "40001", "{destroy} under {level}");
        }
    }
}

#[tokio::test]
async fn a_longer_keep_time_misses_no_detection() {
    let (stack, file) = with_a_pending_file().await;
    let mut operator = stack.db.begin().await.unwrap();
    run(&mut operator, "set transaction isolation level repeatable read; select 'a snapshot'").await;
    stack.sql(&settle(&file, &stack.sql(&claim("a")).await, "found")).await;
    assert_eq!(run(&mut operator, r#"select quarantine.set_policy('{"keep_infected": "forever"}')"#).await, "LC007");
}

#[tokio::test]
async fn a_hold_on_a_folder_covers_the_events_of_a_file_that_its_snapshot_missed() {
    let (stack, _) = with_a_pending_file().await;
    let mut holder = stack.db.begin().await.unwrap();
    run(&mut holder, "set transaction isolation level repeatable read; select 'a snapshot'").await;
    let late = stack.api.upload_with("folder=case-1", "came later").await;
    run(&mut holder, "select quarantine.place_hold('a lawsuit', p_folder => 'case-1')").await;
    holder.commit().await.unwrap();

    stack.sql("select quarantine.claim_deletions()").await;
    assert_eq!(stack.sql("select resource from chain.holds").await, format!("file/{}", id(&late)));
}

#[tokio::test]
async fn a_rescan_and_the_removal_of_expired_bytes_exclude_each_other() {
    for rescan_leads in [true, false] {
        let (stack, file) = with_a_pending_file().await;
        stack.policy(json!({"keep_infected": "0"})).await;
        stack.sql(&settle(&file, &stack.sql(&claim("a")).await, "found")).await;
        let (rescan, removal) =
            (format!("select quarantine.rescan('{}')", id(&file)), "select quarantine.claim_deletions()");
        if rescan_leads {
            assert_eq!(race(&stack, &rescan, removal).await.1, "");
        } else {
            assert_eq!(race(&stack, removal, &rescan).await.1, "LZ026");
        }
    }
}

fn register(stack: &Stack, bytes: usize) -> String {
    let (digest, caller) = (sha256(b""), json!({"key": sha256(stack.api.key.as_bytes())}));
    format!(
        "select outcome from quarantine.register(quarantine._object_key(), {bytes}, '{digest}', '{{}}', '{caller}')"
    )
}

#[tokio::test]
async fn two_uploads_cannot_share_the_last_room_in_a_quota() {
    for (quota, bytes) in [(json!({"quota_files": 2}), 1), (json!({"quota_bytes": 1000}), 600)] {
        let (stack, _) = with_a_pending_file().await;
        stack.policy(quota).await;
        assert_eq!(race(&stack, &register(&stack, bytes), &register(&stack, bytes)).await.1, "LZ016");
        assert_eq!(stack.sql("select files from quarantine.usage()").await, "2");
    }
}

#[tokio::test]
async fn uploads_well_within_a_quota_do_not_wait_for_each_other() {
    let (stack, _) = with_a_pending_file().await;
    stack.policy(json!({"quota_files": 100, "quota_bytes": 1000})).await;
    let mut first = stack.db.begin().await.unwrap();
    let outcome = run(&mut first, &register(&stack, 1)).await;
    assert_eq!(stack.sql(&format!("set local lock_timeout = '1s'; {}", register(&stack, 1))).await, outcome);
    first.commit().await.unwrap();
    assert_eq!(stack.sql("select files from quarantine.usage()").await, "3");
}

#[tokio::test]
async fn a_hold_that_is_being_placed_stops_a_move_and_a_deletion_by_age() {
    let (stack, file) = with_a_pending_file().await;
    let move_to = |folder| format!(r#"select quarantine.change('{}', '{{"folder": "{folder}"}}')"#, id(&file));
    stack.sql(&move_to("case-1")).await;
    let hold = "select quarantine.place_hold('a lawsuit', p_folder => 'case-1')";
    assert_eq!(race(&stack, hold, &move_to("case-2")).await.1, "LZ027");

    stack.sql(r#"select quarantine.set_policy('{"keep_files": "1 second"}'), pg_sleep(1)"#).await;
    stack.sql("select quarantine.release_hold(id) from quarantine.holds").await;
    assert_eq!(race(&stack, hold, "select quarantine.delete_old_files()").await.1, "0");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn uploads_that_fit_never_take_all_of_the_lanes() {
    let (stack, _) = with_a_pending_file().await;
    let shared_out = "select xmin from quarantine.tenants";
    let before = stack.sql(shared_out).await;
    let many = "do $$ begin
        for n in 1..1500 loop perform quarantine._take_quota('default', 1, 1); commit; end loop;
    end $$";
    futures::future::join_all([many; 4].map(|statement| stack.sql(statement))).await;
    assert_eq!(stack.sql(shared_out).await, before);
    assert_eq!(stack.sql("select files from quarantine.usage()").await, "6001");
}
