//! Webhooks, from the real binary to receivers on loopback.

pub mod endpoints;
mod python;

use std::collections::BTreeMap;

use lazaretto::workers::webhooks::signature;
use lazaretto_devstack::Child;
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use self::endpoints::Endpoints;
use crate::chain::rig::Rig;
use crate::support::api::{Ask, id};
use crate::support::{Stack, eicar, eventually};

async fn webhooks(stack: &Stack, arguments: &[&str]) -> Value {
    stack.cli(&[&["webhooks", "--json"], arguments].concat()).await.json()
}

async fn until_failing(stack: &Stack, webhook: &Value, error: &str) {
    stack
        .until_sql(&format!("select last_error from quarantine.webhook_list where id = '{}'", id(webhook)), error)
        .await;
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[tokio::test]
async fn standardwebhooks_verifies_every_event_after_the_receiver_was_down_and_the_server_killed() {
    let mut stack = Stack::start().await;
    let _emitter = Child::spawn(&mut stack.command(&["emit"]), &stack.path("emitter.log"), Signal::SIGKILL).unwrap();
    stack.policy(json!({"retry_cap": "200ms"})).await;
    let mut receiver = python::Receiver::down().await;
    let webhook = webhooks(&stack, &["add", &receiver.url, "--timeout", "1s"]).await;

    stack.api.scanned(eicar()).await;
    let clean = stack.api.scanned("a clean file").await;
    eventually("a delivery has failed", async || stack.log().contains(r#""error":"unreachable""#)).await;
    assert_eq!(stack.api_as("caseworker").decide(&clean, "/accept").await.status, 200);
    let log = stack.log();
    stack.kill_server();

    let rotated = webhooks(&stack, &["rotate", id(&webhook)]).await;
    receiver.come_up(&[text(&webhook["secret"]), text(&rotated["secret"])]).await;
    stack.serve(&[]).await;
    let mut reports = Vec::new();
    while reports.last().is_none_or(|report: &Value| report["answered"] == true) {
        reports.push(receiver.next_report().await);
    }
    // This time it dies in the middle of a request.
    stack.kill_server();
    stack.serve(&[]).await;

    stack.until_sql("select count(*) from chain.staged", "0").await;
    let expected = "select jsonb_object_agg(event_id, event_type) from chain.events where event_type like 'file.%'";
    let expected: BTreeMap<String, Value> = serde_json::from_str(&stack.sql(expected).await).unwrap();
    assert_eq!(expected.len(), 6, "two uploads, two verdicts, a detection and an acceptance: {expected:?}");
    let taken = |reports: &[Value]| -> BTreeMap<String, Value> {
        let answered = reports.iter().filter(|report| report["answered"] == true);
        answered.map(|report| (text(&report["id"]).to_owned(), report["event"]["type"].clone())).collect()
    };
    while taken(&reports).len() < expected.len() {
        reports.push(receiver.next_report().await);
    }
    assert_eq!(taken(&reports), expected);
    for report in &reports {
        assert!(report["verified"] == true && report["verified_when_altered"] == false, "{report}");
        assert!(!report.to_string().to_lowercase().contains("eicar"), "{report}");
    }
    assert!(!log.contains("whsec_") && !log.contains("receivers-own"), "{log}");
}

#[tokio::test]
async fn bad_endpoints_delay_no_other_and_a_replay_sends_again() {
    let (rig, _workers) = Rig::running().await;
    let endpoints = Endpoints::start().await;
    let add = async |path: &str| webhooks(&rig, &["add", &format!("{}{path}", endpoints.url)]).await;
    // More than there are connections to the database.
    let silent =
        "select quarantine.add_webhook('{}/silent', 'default', p_timeout => '60 s') from generate_series(1, 25)";
    rig.sql(&silent.replace("{}", &endpoints.url)).await;
    let (moved, gone, busy, good) = (add("/moved").await, add("/gone").await, add("/busy").await, add("/good").await);
    let _replicas = [rig.start("webhooks"), rig.start("webhooks")];

    rig.api.upload("first").await;
    endpoints.until("/silent", 25).await;
    rig.api.with_key(&rig.trusting_tenant("other").await).upload("not ours").await;
    for _ in 0..4 {
        rig.api.upload("more").await;
    }
    let sent = endpoints.until("/good", 5).await;
    assert_eq!(rig.sql("select count(*) from quarantine.webhooks where last_error = 'timeout'").await, "0");
    assert_eq!(endpoints.bodies("/silent").len(), 25, "each is still in its first request");
    let sorted_ids = |events: &[Value]| {
        let mut ids: Vec<String> = events.iter().map(|event| id(event).to_owned()).collect();
        ids.sort();
        ids
    };
    let feed = rig.api.get("/v1/events").ask().await.json(200);
    assert_eq!(sorted_ids(&sent), sorted_ids(feed["items"].as_array().unwrap()), "two replicas send each event once");

    until_failing(&rig, &moved, "http_307").await;
    assert_eq!(endpoints.bodies("/target"), [Value::Null; 0], "a redirect is not followed");
    until_failing(&rig, &gone, "http_410").await;
    assert_eq!(webhooks(&rig, &["show", id(&gone)]).await["paused_for"], "endpoint_gone");
    until_failing(&rig, &busy, "http_429").await;
    assert_eq!(endpoints.bodies("/busy").len(), 1, "Retry-After is heeded");

    webhooks(&rig, &["replay", id(&good), "--after", text(&sent[2]["cursor"])]).await;
    assert_eq!(sorted_ids(&endpoints.until("/good", 7).await[5..]), sorted_ids(&sent[3..]));

    assert_eq!(webhooks(&rig, &["pause", id(&good)]).await["state"], "paused");
    assert_eq!(webhooks(&rig, &["resume", id(&good)]).await["state"], "active");
    webhooks(&rig, &["remove", id(&good)]).await;
    let listed = rig.cli(&["webhooks", "list"]).await.succeeds().out;
    assert!(listed.contains("http_307") && !listed.contains("/good") && !listed.contains("whsec_"), "{listed}");
    rig.cli(&["webhooks", "replay", id(&moved), "--after", "yesterday"]).await.fails(2, "not a cursor");
    rig.cli(&["webhooks", "resume", id(&good)]).await.fails(2, "no such webhook");
}

#[tokio::test]
async fn operators_hear_of_a_breach_that_stops_the_chain_of_file_events() {
    let (rig, _workers) = Rig::running().await;
    let endpoints = Endpoints::start().await;
    webhooks(&rig, &["add", &format!("{}/operators", endpoints.url), "--operators"]).await;
    webhooks(&rig, &["add", &format!("{}/tenant", endpoints.url)]).await;
    let _sender = rig.start("webhooks");
    rig.api.upload("a file").await;
    endpoints.until("/tenant", 1).await;

    rig.tamper("delete from chain.heads where family = 'files'").await;
    rig.skip_to_next_heartbeat().await;

    let breach = &endpoints.until("/operators", 1).await[0];
    assert_eq!((text(&breach["type"]), text(&breach["data"]["family"])), ("chain.breached", "files"), "{breach}");
    rig.until_sql("select paused_for from quarantine.webhook_list where tenant = 'default'", "cursor_gone").await;
    assert_eq!(endpoints.bodies("/tenant").len(), 1);
}

#[test]
#[ignore = "needs published signatures: set SIGNATURE_VECTORS to a JSON file with the array standard_webhooks"]
fn the_published_signatures_are_reproduced() {
    let file = std::fs::read(std::env::var_os("SIGNATURE_VECTORS").expect("SIGNATURE_VECTORS is set")).unwrap();
    let vectors: Value = serde_json::from_slice(&file).unwrap();
    let vectors = vectors["standard_webhooks"].as_array().unwrap();
    assert!(!vectors.is_empty());
    for vector in vectors {
        let (secrets, timestamp) = ([text(&vector["key"]).to_owned()], vector["timestamp"].as_i64().unwrap());
        assert_eq!(
            signature::header(&secrets, id(vector), timestamp, text(&vector["body"])).unwrap(),
            vector["signature"]
        );
    }
}
