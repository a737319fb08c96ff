//! A database that has lost anchored history for good, and the successor that goes on from there.

use std::process::Command;

use lazaretto_devstack::postgres::program;

use super::outsider::{kinds, passes_noting};
use super::rig::{Rig, Workers, event};
use crate::cluster::CLUSTER;
use crate::support::{Backend, Ran};

crate::on_both_stores!(an_older_dump, an_older_dump_with_token_and_keys_swapped, a_family_wiped_whole);

async fn client(rig: &Rig, name: &str, arguments: &[&str]) {
    let mut command = Command::new(program(name).unwrap());
    command.args(arguments).arg("--file").arg(rig.path("dump.sql")).arg(CLUSTER.url(&rig.database));
    Ran::from(command).await.succeeds();
}

/// Five events are in the dump, and five more were anchored after it, under a new token.
async fn restored(backend: Backend) -> Rig {
    let rig = Rig::anchored_in(backend).await;
    let workers = rig.workers().await;
    rig.log_and_settle(5).await;
    rig.pin("audit").await;
    client(&rig, "pg_dump", &["--data-only", "--disable-triggers", "--schema", "chain"]).await;
    rig.run("chain rotate-token --reason as-a-precaution").await.succeeds();
    rig.log_and_settle(5).await;
    drop(workers);

    let tables = rig.sql("select string_agg('chain.' || tablename, ', ') from pg_tables where schemaname = 'chain'");
    rig.tamper(&format!("truncate {}", tables.await)).await;
    client(&rig, "psql", &["--no-psqlrc", "--set", "ON_ERROR_STOP=1"]).await;
    rig
}

async fn is_caught_and_succeeded(rig: &Rig, by_the_auditor: &str, events_kept: i64) -> Workers {
    rig.skip_to_next_heartbeat().await;
    let waiting = ["verifier", "emitter"].map(|role| rig.start(role));
    rig.until("select status = 'breached' from chain.status where family = 'audit'").await;
    assert_eq!(rig.open_kinds("audit").await, "rollback");
    assert_eq!(kinds(&rig.audit("audit", &[]).await), by_the_auditor);
    rig.run("chain verify").await.fails(1, "BREACHED");
    rig.log_events(event("staged meanwhile").to_string()).await;

    // The rotation is an event of `files`, so that family lost an anchor too.
    rig.sql("select chain.verify('files')").await;
    rig.until("select bool_and(ended_at is not null) from chain.jobs").await;
    drop(waiting);
    let open = "select array_agg(id) from (select min(incident_id) from chain.incident_list group by family) as _ (id)";
    for incident in rig.get::<Vec<i64>>(open).await {
        rig.run(&format!("chain succeed --incident {incident} --reason the-backup-is-too-old")).await.succeeds();
    }
    rig.skip_to_next_heartbeat().await;
    let workers = rig.workers().await;
    rig.run("chain verify").await.succeeds();
    let (_, found) = rig.read("/v1/chain/audit/events").await;
    assert_eq!(found["items"].as_array().unwrap().len() as i64, events_kept + 1, "what is left stays readable");

    let under_the_old_pin = kinds(&rig.audit("audit", &[]).await);
    assert!(under_the_old_pin.contains("manifest_divergence") && under_the_old_pin.contains("succeeded"));
    rig.pin("audit").await;
    let report = rig.audit("audit", &[]).await;
    passes_noting(&report, "(rollback) with");
    assert_eq!(report["events_proven"], 1);
    workers
}

async fn an_older_dump(backend: Backend) {
    let rig = restored(backend).await;
    is_caught_and_succeeded(&rig, "manifest_divergence", 5).await;
}

async fn an_older_dump_with_token_and_keys_swapped(backend: Backend) {
    let rig = restored(backend).await;
    rig.tamper(
        r#"update chain.instances set recovery_token = gen_random_uuid() where family = 'audit';
        update chain.signing_keys set valid_until = now();
        select chain.register_key('{"kty": "EC", "crv": "P-256", "x": "another", "y": "key"}')"#,
    )
    .await;
    is_caught_and_succeeded(&rig, "manifest_divergence", 5).await;
}

async fn a_family_wiped_whole(backend: Backend) {
    let rig = Rig::anchored_in(backend).await;
    let workers = rig.workers().await;
    rig.log_and_settle(5).await;
    rig.pin("audit").await;
    drop(workers);

    let instance = rig.sql("select instance_id from chain._instance('audit')").await;
    for table in ["events", "anchors", "anchor_attempts", "checkpoints", "runs", "heads", "epochs", "instances"] {
        rig.tamper(&format!("delete from chain.{table} where instance_id = '{instance}'")).await;
    }
    let emitter = rig.start("emitter");
    rig.until("select count(submitted_at) = 1 from chain.anchors where family = 'audit'").await;
    drop(emitter);
    is_caught_and_succeeded(&rig, "manifest_divergence rollback", 0).await;
}

#[tokio::test]
async fn a_lost_key_is_replaced_through_successors() {
    let (mut rig, workers) = Rig::running().await;
    rig.log_and_settle(5).await;
    drop(workers);
    let stored =
        rig.anchor_store().list(Some(&rig.sql("select instance_id from chain._instance('audit')").await.into()));
    let good_anchors = futures::StreamExt::count(stored).await;
    let old_key = rig.settings["TRUSTED_KEY"].clone();
    let new_key = rig.run("chain keygen new.pem").await.succeeds().out;
    let file = rig.path("new.pem");
    rig.set("SIGNING_KEY", file.display());
    rig.set("TRUSTED_KEY", new_key.trim());
    rig.skip_to_next_heartbeat().await;
    let _verifier = rig.start("verifier");
    rig.until("select count(*) = 3 from chain.incident_list where kind = 'bad_genesis'").await;

    for incident in rig.get::<Vec<i64>>("select array_agg(incident_id) from chain.incidents").await {
        let mut succeed = rig.command(&["chain", "succeed", "--reason", "The key is lost"]);
        succeed.args(["--incident", &incident.to_string()]).env("LAZARETTO_TRUSTED_KEY", &old_key);
        Ran::from(succeed).await.succeeds();
    }
    let _workers = ["drainer", "emitter"].map(|role| rig.start(role));
    rig.log_and_settle(1).await;
    rig.pin("audit").await;
    passes_noting(&rig.audit("audit", &[]).await, &format!("(bad_genesis) with {good_anchors} good anchors"));
}
