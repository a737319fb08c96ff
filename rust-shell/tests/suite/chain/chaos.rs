//! Honest processes that die at any moment must lose nothing and raise no alarm.

use std::collections::HashSet;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use sqlx::PgPool;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::rig::{Rig, event};

const WRITERS: u64 = 8;
const KILLS: usize = 40;
const WORKERS: [&str; 6] = ["drainer", "drainer", "verifier", "verifier", "emitter", "emitter"];

/// Sends each batch until it is acknowledged, and some again after that. Returns the ids.
async fn write(rig: &Rig, pool: &PgPool, seed: u64, stop: &CancellationToken) -> Vec<Uuid> {
    let (mut random, mut acknowledged) = (StdRng::seed_from_u64(seed), Vec::new());
    // However slow the machine is, enough gets written.
    while !stop.is_cancelled() || acknowledged.len() < 64 {
        let ids: Vec<_> = (0..random.random_range(1..20)).map(|_| Uuid::from_u128(random.random())).collect();
        let with_id = |id: &Uuid| {
            let mut event = event("invoice/77");
            event["event_id"] = id.to_string().into();
            event
        };
        let batch: serde_json::Value = ids.iter().map(with_id).collect();
        loop {
            let in_sql = async |call| sqlx::query(call).bind(&batch).execute(pool).await.is_ok();
            let accepted = match random.random_range(0..3) {
                0 => in_sql("select chain.log_batch('audit', $1)").await,
                1 => in_sql("select chain.append('audit', $1)").await,
                _ => rig.log_events(batch.to_string()).await.0 == 202,
            };
            tokio::time::sleep(Duration::from_millis(20)).await;
            if accepted && random.random_bool(0.8) {
                break;
            }
        }
        acknowledged.extend(ids);
    }
    acknowledged
}

#[tokio::test]
async fn workers_and_writers_killed_at_random_lose_nothing_and_raise_no_alarm() {
    let (rig, _) = Rig::running().await;
    rig.sql(r#"select chain.set_policy('{"scrub_interval": "0"}')"#).await;
    let writer = rig.login("operator");
    rig.sql(&format!("grant lazaretto_logger to {writer}; select chain.bind_logger('{writer}', 'audit')")).await;
    let pool = PgPool::connect(&rig.settings["DATABASE_URL"]).await.unwrap();
    let start = |role| {
        // Short enough to run out under a live verifier too.
        let mut command = rig.worker(role);
        command.env("LAZARETTO_VERIFIER_LEASE", "100ms");
        rig.launch(command)
    };
    let mut workers = WORKERS.map(start);
    let stop = CancellationToken::new();

    let writing = futures::future::join_all((0..WRITERS).map(|seed| write(&rig, &pool, seed, &stop)));
    let killing = async {
        let mut random = StdRng::seed_from_u64(WRITERS);
        for _ in 0..KILLS {
            tokio::time::sleep(Duration::from_millis(random.random_range(30..250))).await;
            let victim = random.random_range(0..WORKERS.len());
            workers[victim] = start(WORKERS[victim]);
            rig.sql(&format!(
                "select pg_terminate_backend(pid) from (
                    select pid from pg_stat_activity where usename in ('{writer}', '{}') order by state, pid limit 1
                ) as a_writer",
                rig.login("api")
            ))
            .await;
        }
        stop.cancel();
    };
    let (acknowledged, ()) = tokio::join!(writing, killing);
    rig.settle().await;

    let acknowledged: HashSet<Uuid> = acknowledged.into_iter().flatten().collect();
    let chained: Vec<Uuid> = rig.get("select array_agg(event_id) from chain.events where family = 'audit'").await;
    assert_eq!(chained.len(), acknowledged.len());
    assert!(chained.into_iter().collect::<HashSet<_>>() == acknowledged);

    let gaps_and_forks = "select count(*) from (
        select seq, previous_hash, row_number() over along as place, lag(event_hash) over along as hash_before
        from chain.events window along as (partition by family, shard order by seq)
    ) as events where seq <> place or previous_hash <> hash_before";
    assert_eq!(rig.get::<i64>(gaps_and_forks).await, 0);
    assert!(rig.get::<i64>("select count(confirmed_at) from chain.anchors where family = 'audit'").await > 3);

    drop(workers);
    let _verifier = rig.start("verifier");
    rig.cli(&["chain", "verify"]).await.succeeds();
    assert_eq!(rig.get::<i64>("select (select count(*) from chain.incidents) + count(*) from chain.parked").await, 0);
    assert!(!rig.log().contains("breached"));
}

#[tokio::test]
async fn an_id_that_raced_is_parked_and_its_shard_goes_on() {
    let (rig, _workers) = Rig::running().await;
    let log = "select chain.log('audit', $1::jsonb || jsonb_build_object('event_id', md5('raced')::uuid))";
    let (mut first, mut second) = (rig.db.begin().await.unwrap(), rig.db.begin().await.unwrap());
    sqlx::query(log).bind(event("first")).execute(&mut *first).await.unwrap();
    sqlx::query(log).bind(event("second")).execute(&mut *second).await.unwrap();
    first.commit().await.unwrap();
    second.commit().await.unwrap();
    rig.log_events(vec![event("later").to_string(); 40].join("\n")).await;
    rig.settle().await;

    assert_eq!(rig.get::<String>("select payload ->> 'resource' from chain.parked_events").await, "second");
    assert_eq!(rig.get::<i64>("select count(*) from chain.events where family = 'audit'").await, 41);
    let (code, status) = rig.status("audit").await;
    assert_eq!((code, status["status"].as_str(), status["parked"].as_i64()), (200, Some("verifying"), Some(1)));
}

#[tokio::test]
async fn an_event_that_commits_after_the_drainer_has_passed_it_is_chained() {
    let (rig, _workers) = Rig::running().await;
    let mut slow = rig.db.begin().await.unwrap();
    sqlx::query("select chain.log('audit', $1)").bind(event("slow")).execute(&mut *slow).await.unwrap();
    rig.log_events(event("quick").to_string()).await;
    rig.until("select exists (select from chain.events where resource = 'quick')").await;

    slow.commit().await.unwrap();
    rig.until("select exists (select from chain.events where resource = 'slow')").await;
}
