//! Every step from genesis to purge is killed twice: so that it rolls back, and so that it commits unnoticed.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::outsider::passes_noting;
use super::rig::{Rig, event};
use crate::support::{Backend, eventually};

crate::on_both_stores!(every_step_resumes_while_writers_keep_writing);

/// Append, submit and confirm for each of five kinds; begin; a proposal of two kinds; archive; purge.
const STEPS: usize = 20;

async fn kill_at_every_step(rig: &Rig, stop: &CancellationToken) {
    let mut workers = BTreeMap::from(["emitter", "verifier", "archiver"].map(|role| (role, rig.start(role))));
    let mut rolled_back = BTreeSet::new();
    let trapped = "select pid, split_part(usename, '_', 3), substr(application_name, 6) from pg_stat_activity
        where datname = current_database() and application_name ^@ 'trap ' and wait_event = 'PgSleep'
            and substr(application_name, 6) not in (select step from drill.passed)";
    while !stop.is_cancelled() {
        let found: Option<(i32, String, String)> = sqlx::query_as(trapped).fetch_optional(&rig.db).await.unwrap();
        let Some((pid, role, step)) = found else {
            tokio::time::sleep(Duration::from_millis(20)).await;
            continue;
        };
        let worker = workers.get_mut(role.as_str()).unwrap();
        worker.stop();
        if rolled_back.insert(step.clone()) {
            rig.sql(&format!("select pg_terminate_backend({pid}, 10000)")).await;
        } else {
            rig.sql(&format!("insert into drill.passed values ('{step}')")).await;
        }
        *worker = rig.start(&role);
    }
}

async fn every_step_resumes_while_writers_keep_writing(backend: Backend) {
    let mut rig = Rig::anchored_in(backend).await;
    rig.set("SIGN_PURGES", true);
    rig.set("VERIFIER_LEASE", "300ms");
    rig.sql(include_str!("crashes.sql")).await;
    rig.sql(r#"select chain.set_policy('{"anchor_interval": "300 ms", "scrub_interval": "1 s"}')"#).await;
    let (_drainer, stop) = (rig.start("drainer"), CancellationToken::new());

    let write = async || {
        let mut acknowledged = 0;
        while !stop.is_cancelled() {
            assert_eq!(rig.log_events(event("invoice/77").to_string()).await.0, 202);
            acknowledged += 1;
            tokio::time::sleep(Duration::from_millis(40)).await;
        }
        acknowledged
    };
    let operate = async {
        rig.until("select count(confirmed_at) > 1 from chain.anchors where family = 'audit'").await;
        eventually("it closes", async || rig.run("chain close-epoch --shards 2").await.code == 0).await;
        rig.until("select count(*) > 5 from chain.events where epoch = 2").await;
        rig.run("chain retention --archive-after 0 --purge-after 0").await.succeeds();
        rig.until(&format!("select count(*) = {STEPS} from drill.passed")).await;
        stop.cancel();
    };
    let (first, second, (), ()) = tokio::join!(write(), write(), operate, kill_at_every_step(&rig, &stop));

    let _workers = (rig.start("archiver"), rig.workers().await);
    rig.run("chain verify").await.succeeds();
    rig.pin("audit").await;
    let report = rig.audit("audit", &[]).await;
    passes_noting(&report, "The next has 2 shards");
    let count = |name: &str| report[name].as_i64().unwrap();
    assert!(count("events_purged") > 0 && count("events_proven") > 0, "{report:#}");
    assert_eq!(count("events_proven") + count("events_purged"), first + second);
    assert_eq!(rig.sql("select count(*) from chain.incidents").await, "0");
    assert!(!rig.log().contains("breached"));
}
