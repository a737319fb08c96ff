//! Erasure: what goes, what still passes afterwards, and what a superuser cannot pass off as one.

use lazaretto::dev::actors::ISSUER;
use serde_json::{Value, json};

use super::outsider::kinds;
use super::proofs::{log, receipt};
use super::rig::Rig;
use crate::cluster::CLUSTER;
use crate::hosting::provider::client;
use crate::support::api::{Ask, path};

const PERSON: &str = "citizen-4711";
const ERASE: &str = "erase --tenant default --person citizen-4711 --reason Asked-for-by-citizen-4711";
const PLANT_STUB: &str =
    "update chain.events set formula_version = 0, submitter = '', payload = '{}', event_type = null,
    actor = null, resource = null, received_at = 'epoch', occurred_at = 'epoch' where actor = 'citizen-4711'";

async fn erasing() -> Rig {
    let mut rig = Rig::new().await;
    rig.set("SIGN_ERASURES", true);
    rig
}

#[tokio::test]
async fn an_erased_person_is_in_no_dump_or_export_and_all_proofs_still_pass() {
    let mut rig = erasing().await;
    rig.start_clamd().await;
    rig.serve(&["--role", "api,scanner,archiver"]).await;
    let _workers = rig.workers().await;
    let claims = json!({"iss": ISSUER, "aud": "default", "sub": PERSON, "exp": chrono::Utc::now().timestamp() + 600});
    let person = rig.api.acting_as(&rig.issuer.sign(&claims).unwrap());
    let (theirs, others) = (person.scanned("their letter").await, rig.api.scanned("another's letter").await);
    assert_eq!(person.content(&others).await.status, 200);
    rig.api_as("caseworker").decide(&theirs, "/accept").await.json(200);
    log(&rig.api, PERSON, 2).await;
    let kept = log(&rig.api, "alex", 3).await;
    rig.settle().await;
    let before = receipt(&rig.api, &kept[0]).await;
    let dump = async || client("pg_dump", &[&CLUSTER.url(&rig.database)]).await;
    for family in ["audit", "files"] {
        rig.pin(family).await;
    }

    rig.run(ERASE).await.fails(0, "dry run").fails(0, "file.downloaded");
    assert!(dump().await.contains(PERSON));
    let plan = rig.run(&format!("{ERASE} --yes --wait --json")).await.json();
    assert_eq!([&plan["events_erased"], &plan["events_waiting"]], [6, 0]);
    rig.until("select not exists (select from quarantine.deletions)").await;
    rig.settle().await;

    assert!(!dump().await.contains(PERSON));
    for (family, erased) in [("audit", 2), ("files", 4)] {
        rig.run(&format!("chain verify --family {family}")).await.succeeds();
        let (whole, export) = (rig.audit(family, &[]).await, rig.tenants_export(family, "default").await);
        for report in [whole, rig.offline(&export, family, &[]).await] {
            let told = json!([report["findings"], report["events_erased"], report["erasures"][0]["requested_by"]]);
            assert_eq!(told, json!([[], erased, rig.login("operator")]));
        }
        let exports = export + &std::fs::read_to_string(rig.path(format!("{family}.ndjson"))).unwrap();
        assert!(!exports.contains(PERSON) && !exports.contains(theirs["sha256"].as_str().unwrap()));
    }
    for proof in [before, receipt(&rig.api, &kept[0]).await] {
        assert_eq!(kinds(&rig.offline(&proof, "audit", &[]).await), "");
    }
    let others_receipt = rig.api.get(&path(&others, "/receipt")).ask().await.text();
    assert_eq!(kinds(&rig.offline(&others_receipt, "files", &[]).await), "");
    assert_eq!((rig.object_count().await, rig.api.content(&others).await.status), (1, 200));
    assert_eq!(rig.api.get("/v1/events?family=audit").ask().await.json(200)["items"].as_array().unwrap().len(), 3);
    rig.run("reconcile").await.succeeds();
}

#[tokio::test]
async fn a_hold_or_a_floor_refuses_an_erasure_and_says_which() {
    let rig = erasing().await;
    log(&rig.api, PERSON, 1).await;
    let hold = rig.sql("select chain.place_hold('audit', 'Under litigation', 'default')").await;
    rig.run(ERASE).await.fails(1, &format!("the legal hold {hold}"));
    rig.run(&format!("{ERASE} --yes")).await.fails(1, &format!("the legal hold {hold}"));
    rig.sql(&format!("select chain.release_hold('{hold}')")).await;
    rig.run("chain retention --floor 1year").await.succeeds();
    rig.run(&format!("{ERASE} --yes")).await.fails(1, "the retention floor of the family audit");
    assert_eq!(rig.sql("select count(*) from chain.erasures").await, "0");
}

/// The superuser has the request, the record and the event. The emitter signs no erasure, so the record is tied to an
/// ordinary anchor, or else to one that is signed and was never stored.
#[tokio::test]
async fn a_stub_without_its_anchor_in_the_store_is_a_breach() {
    for is_signed in [false, true] {
        let (rig, workers) = Rig::running().await;
        log(&rig.api, PERSON, 1).await;
        rig.log_and_settle(2).await;
        rig.pin("audit").await;
        let archiver = rig.start("archiver");
        rig.run(&format!("{ERASE} --yes --wait --timeout 1")).await.fails(1, "still wait");
        rig.until("select awaits_signature from chain.erasure_list").await;
        rig.settle().await;
        drop((archiver, workers.emitter));

        if is_signed {
            let due = "select next_manifest from chain.anchors_due(false, true) where family = 'audit'";
            let (manifest, key) = (rig.sql(due).await, rig.signing_key());
            let jws = key.sign(&manifest).unwrap();
            rig.sql(&format!("select chain.anchor_append('{manifest}', '{jws}', '{}')", key.id())).await;
        }
        rig.tamper(&format!(
            "update chain.erasure_records set erased_at = now(), anchor_seq = (chain._instance('audit')).anchor_seq;
            delete from chain.erasure_queue; {PLANT_STUB}"
        ))
        .await;

        assert_eq!(kinds(&rig.audit("audit", &[]).await), "unsigned_erasure");
        std::fs::write(rig.path("own"), rig.tenants_export("audit", "default").await).unwrap();
        rig.run("audit own --pin audit.pin").await.fails(1, "FAILED");
        rig.run("chain verify").await.fails(1, "BREACHED");
        assert_eq!(rig.open_kinds("audit").await, "unsigned_erasure");
    }
}

#[tokio::test]
async fn an_altered_row_is_found_before_an_erasure_takes_the_evidence() {
    let rig = erasing().await;
    let _workers = (rig.workers().await, rig.start("archiver"));
    log(&rig.api, PERSON, 1).await;
    rig.settle().await;
    rig.tamper(&format!("update chain.events set submitter = 'sam' where actor = '{PERSON}'")).await;
    rig.run(&format!("{ERASE} --yes")).await.succeeds();

    rig.until("select status = 'breached' from chain.status where family = 'audit'").await;
    assert_eq!(rig.open_kinds("audit").await, "wrong_hash");
    assert_eq!(rig.sql("select events_erased from chain.erasure_list").await, "0");
}

/// Each step's worker is killed while the transaction of its last write is open, and then started again.
#[tokio::test]
async fn an_erasure_resumes_after_a_crash_at_any_step() {
    let rig = erasing().await;
    let workers = rig.workers().await;
    let events = log(&rig.api, PERSON, 3).await;
    rig.settle().await;
    rig.pin("audit").await;
    drop((workers.emitter, workers.verifier));
    rig.run(&format!("erase --tenant default --event {} --reason Logged-by-mistake --yes", events[1])).await.succeeds();
    rig.sql(
        "create function hang() returns trigger language plpgsql as $$ begin perform pg_sleep(60); return null; end $$",
    )
    .await;

    let anchor = "from chain.anchors where kind = 'erasure'";
    let of_erasure = "for each row when (new.kind = 'erasure')";
    for (role, write, table, scope, done) in [
        ("archiver", "insert", "stubs", "", "count(*) = 1 from chain.stubs".to_owned()),
        ("emitter", "insert", "anchors", of_erasure, format!("count(*) = 1 {anchor}")),
        ("emitter", "update of submitted_at", "anchors", of_erasure, format!("count(submitted_at) = 1 {anchor}")),
        ("verifier", "update of confirmed_at", "anchors", of_erasure, format!("count(confirmed_at) = 1 {anchor}")),
        ("archiver", "update of erased_at", "erasure_records", "", "events_erased = 1 from chain.erasure_list".into()),
    ] {
        rig.sql(&format!("create trigger hang after {write} on chain.{table} {scope} execute function hang()")).await;
        let worker = rig.start(role);
        let hung = "from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";
        rig.until(&format!("select count(*) = 1 {hung}")).await;
        drop(worker);
        rig.sql(&format!("select pg_terminate_backend(pid, 10000) {hung}; drop trigger hang on chain.{table}")).await;
        assert_eq!(rig.sql(&format!("select {done}")).await, "f", "{role}: {write}");

        // The emitter's first step runs on into its second, which is the next to be broken.
        if (role, write) != ("emitter", "insert") {
            let _worker = rig.start(role);
            rig.until(&format!("select {done}")).await;
        }
    }

    let _workers = rig.workers().await;
    rig.run("chain verify").await.succeeds();
    let report: Value = rig.audit("audit", &[]).await;
    assert_eq!(json!([report["findings"], report["events_erased"], report["events_proven"]]), json!([[], 1, 2]));
}
