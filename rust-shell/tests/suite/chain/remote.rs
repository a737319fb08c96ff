//! A chain in an application's database, verified from the central one.

use std::process::Command;

use lazaretto_devstack::{Child, postgres};

use super::rig::{Rig, Workers};
use crate::cluster::CLUSTER;
use crate::support::Ran;
use crate::support::api::Ask;

const FAMILY: &str = "billing-audit";

struct Pair {
    central: Rig,
    app: Rig,
    _central_workers: Workers,
}

impl Pair {
    async fn new() -> Self {
        let ((central, _central_workers), app) = tokio::join!(Rig::running(), Rig::alone());
        let name = format!("{}_app", app.database);
        app.sql(&format!("create role {name}_reader login password 'login-secret' in role {name}_projection")).await;
        central.sql(r#"select chain.set_policy('{"stale_after": "18 s"}')"#).await;
        central.sql("select chain.register_remote_family('billing', 'audit')").await;
        Self { central, app, _central_workers }
    }

    fn reader(&self) -> String {
        format!("{}_app_reader", self.app.database)
    }

    fn verifier(&self) -> Child {
        let url = CLUSTER.url_as(&self.reader(), "login-secret", &format!("{}_app", self.app.database));
        let mut command = self.central.worker("verifier");
        command.env("LAZARETTO_APPLICATION", "billing").env("LAZARETTO_APPLICATION_DATABASE_URL", url);
        for key in ["ANCHORS", "TRUSTED_KEY"] {
            command.env(format!("LAZARETTO_{key}"), &self.app.settings[key]);
        }
        self.central.launch(command)
    }

    async fn until(&self, condition: &str) {
        self.central.until(&format!("select bool_or({condition}) from chain.status where family = '{FAMILY}'")).await;
    }

    async fn until_proven(&self, events: i64) {
        let sum = |column| format!("(select sum((s ->> '{column}')::int) from jsonb_array_elements(shards) as s)");
        let (verified, anchored) = (sum("verified_through"), sum("anchored_through"));
        self.until(&format!("status = 'healthy' and {verified} = {events} and {anchored} = {events}")).await;
    }

    async fn log(&self) {
        self.app.sql(r#"select chain.log('audit', '{"type": "t", "actor": "a", "resource": "taxpayer-4711"}')"#).await;
    }

    async fn incident(&self) -> String {
        self.central.sql("select min(incident_id) from chain.incidents").await
    }
}

#[tokio::test]
async fn the_applications_owner_can_neither_hide_a_breach_nor_clear_it_and_no_payload_leaves() {
    let pair = Pair::new().await;
    let Pair { central, app, .. } = &pair;
    let (workers, _verifier) = (app.workers().await, pair.verifier());
    pair.log().await;
    pair.until_proven(2).await;
    assert_eq!(central.status(FAMILY).await.0, 200);

    drop(workers);
    app.tamper("update chain.events set submitter = submitter || '!' where family = 'audit'").await;
    central.skip_to_next_scrub().await;
    pair.until("status = 'breached'").await;
    assert_eq!(app.sql("select count(*) from chain.incidents").await, "0", "the application knows nothing of it");

    app.tamper(
        "update chain.events set submitter = rtrim(submitter, '!');
        delete from chain.incidents; delete from chain.checkpoints",
    )
    .await;
    let now = central.sql("select clock_timestamp()").await;
    central
        .until(&format!(
            "select last_run_at > '{now}' from chain.checkpoints join chain.remote_logs using (instance_id)
            where loop = 'family'"
        ))
        .await;
    let (code, status) = central.status(FAMILY).await;
    assert_eq!((code, status["incident"]["kind"].as_str()), (503, Some("wrong_hash")));
    assert_eq!(central.sql("select quarantine._breach_page('start') #>> '{items, 0, data, family}'").await, FAMILY);
    assert_eq!(central.status("audit").await.0, 200);
    let console = central.api.with_key(&crate::console::token(central, "auditor", serde_json::json!({})));
    let page = console.get("/console/chain").ask().await.text();
    let heading = page.lines().find(|line| line.contains(&format!("<h2>{FAMILY}")));
    assert!(heading.is_some_and(|heading| heading.contains("Breached")), "{page}");

    let mut dump = Command::new(postgres::program("pg_dump").unwrap());
    dump.arg(CLUSTER.url(&central.database));
    let dump = Ran::from(dump).await.succeeds().out;
    assert!(dump.contains(&app.sql("select instance_id from chain.instances where family = 'audit'").await));
    assert!(!dump.contains("taxpayer-4711") && !central.log().contains("taxpayer-4711"));

    central.sql(&format!("select chain.verify('{FAMILY}')")).await;
    central.until("select state = 'ok' from chain.jobs").await;
    central
        .sql("select chain.incident_resolve(incident_id, 'Rows put back', 'Ticket 4411') from chain.incidents")
        .await;
    pair.until_proven(2).await;
}

#[tokio::test]
async fn set_up_resumes_and_an_outage_is_no_breach() {
    let pair = Pair::new().await;
    let Pair { central, app, .. } = &pair;
    assert_eq!(central.status(FAMILY).await.1["status"], "unknown");

    // Killed with the instance pinned, and its genesis not yet written.
    app.sql("select chain.begin_genesis()").await;
    let verifier = pair.verifier();
    pair.until("instance_id is not null").await;
    drop(verifier);
    let (_workers, _verifier) = (app.workers().await, pair.verifier());
    pair.until_proven(1).await;

    let reader = pair.reader();
    app.sql(&format!("alter role {reader} nologin")).await;
    app.sql(&format!("select pg_terminate_backend(pid) from pg_stat_activity where usename = '{reader}'")).await;
    pair.until("status = 'error'").await;
    pair.log().await;
    app.sql(&format!("alter role {reader} login")).await;
    pair.until_proven(2).await;

    app.settle().await;
    app.sql("select chain.close_epoch('audit', 2)").await;
    pair.log().await;
    pair.until_proven(3).await;
    pair.until("jsonb_array_length(shards) = 6").await;
    assert_eq!(central.sql("select count(*) from chain.incidents").await, "0");
}

#[tokio::test]
async fn a_successor_in_the_application_is_a_breach_until_the_central_admin_accepts_it() {
    let pair = Pair::new().await;
    let Pair { central, app, .. } = &pair;
    let (_workers, _verifier) = (app.workers().await, pair.verifier());
    pair.until_proven(1).await;

    app.sql(
        "insert into chain.incidents (instance_id, kind, loop, evidence)
        select instance_id, 'rollback', 'family', 'made up' from chain.instances where family = 'audit'",
    )
    .await;
    app.run("chain succeed --incident 1 --reason a-fresh-start").await.succeeds();
    pair.until("status = 'breached'").await;

    let accept = format!("chain succeed --incident {} --reason looked-into", pair.incident().await);
    crate::support::eventually("the centre has seen the successor", async || central.run(&accept).await.code == 0)
        .await;
    pair.log().await;
    pair.until_proven(1).await;
    let successor = app.sql("select instance_id from chain.status where family = 'audit'").await;
    assert_eq!(central.status(FAMILY).await.1["instance_id"], successor);
}
