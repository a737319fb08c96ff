//! Accepting, rejecting, overriding and rescanning.

use chrono::Utc;
use lazaretto_devstack::test_signatures::{self, write_daily};
use serde_json::json;

use crate::support::api::{Ask, id, outcome, path};
use crate::support::{Stack, eicar, encrypted, sha256};

const REASON: &str = "opened with the sender's password";

async fn detect(stack: &mut Stack, bytes: &[u8]) {
    let mark = lazaretto_clamd::probe::TEST_SIGNATURES_MARK;
    write_daily(&stack.clamd.database, 2, Utc::now(), &[("Eicar", &eicar()), ("Mark", mark), ("New.Threat", bytes)])
        .unwrap();
    stack.start_clamd().await;
}

#[tokio::test]
async fn the_override_matrix() {
    let stack = Stack::start().await;
    let supervisor = stack.api_as("supervisor");
    let file = stack.api.scanned(encrypted("a payslip")).await;
    assert_eq!(outcome(&file), "skipped encrypted");

    stack.api.release(&file, REASON).await.refused(403, "actor_required");
    stack.api_as("caseworker").release(&file, REASON).await.refused(403, "role_required");
    let own = supervisor.scanned(encrypted("my own")).await;
    supervisor.release(&own, REASON).await.refused(403, "own_upload");
    for wrong_state in [stack.api.scanned("plain text").await, stack.api.scanned(eicar()).await] {
        supervisor.release(&wrong_state, REASON).await.refused(409, "not_overridable");
    }
    for reason in ["é".repeat(7), format!(" \t{}\u{a0}\n", "x".repeat(7)), "é".repeat(501), String::new()] {
        supervisor.release(&file, &reason).await.refused(422, "invalid_reason");
    }
    supervisor.post(&path(&file, "/scan-override")).body("reason=x").ask().await.refused(400, "invalid_body");
    assert_eq!(stack.api.show(&file).await, file);
    stack.api.content(&file).await.refused(409, "file_blocked");

    let released = supervisor.release(&file, " 8 chars! ").await.json(200);
    assert_eq!((&released["viewable"], &released["override"]["reason"]), (&json!(true), &json!("8 chars!")));
    let event = stack.events(&file).await.pop().unwrap();
    assert_eq!(
        (&event["actor"], &event["data"]["reason_sha256"]),
        (&json!("dev-supervisor"), &json!(sha256(b"8 chars!")))
    );
    assert_eq!(stack.api.content(&file).await.status, 200);
    supervisor.release(&file, REASON).await.refused(409, "not_overridable");
    stack.api_as("admin").release(&own, &"é".repeat(500)).await.json(200);
}

#[tokio::test]
async fn a_file_that_was_once_infected_cannot_be_overridden() {
    let mut stack = Stack::start().await;
    let bytes = encrypted("a dropper");
    detect(&mut stack, &bytes).await;
    let file = stack.api.scanned(&bytes).await;
    assert_eq!(outcome(&file), "infected malware_detected");

    test_signatures::write(&stack.clamd.database).unwrap();
    stack.start_clamd().await;
    stack.api.decide(&file, "/rescan").await.json(200);
    assert_eq!(outcome(&stack.api.settled(&file).await), "skipped encrypted");
    let refusal = stack.api_as("supervisor").release(&file, REASON).await;
    assert!(refusal.refused(409, "not_overridable").contains("malware was once found"));
}

#[tokio::test]
async fn an_accepted_file_later_found_infected_loses_its_acceptance() {
    let mut stack = Stack::start().await;
    let (file, caseworker) = (stack.api.scanned("harmless, so far").await, stack.api_as("caseworker"));
    stack.api.decide(&file, "/accept").await.refused(403, "actor_required");
    let misspelt = caseworker.post(&path(&file, "/reject")).json(&json!({"reasons": "Too old"}));
    misspelt.ask().await.refused(400, "invalid_body");
    assert_eq!(caseworker.decide(&file, "/reject").await.json(200)["review_status"], "rejected");
    let accept_at = |revision: &str| caseworker.post(&path(&file, "/accept")).header("if-match", revision).ask();
    accept_at("\"2\"").await.refused(412, "revision_mismatch");
    assert_eq!(accept_at("\"3\"").await.header("etag"), "\"4\"");

    stack.clamd_process = None;
    assert_eq!(stack.api.decide(&file, "/rescan").await.json(200)["review_status"], "unreviewed");
    stack.api.decide(&file, "/rescan").await.refused(409, "file_not_ready");
    stack.api.content(&file).await.refused(409, "file_not_ready");
    detect(&mut stack, b"harmless, so far").await;
    assert_eq!(outcome(&stack.api.settled(&file).await), "infected malware_detected");
    stack.api.content(&file).await.refused(409, "file_blocked");
    caseworker.decide(&file, "/accept").await.refused(409, "file_blocked");
    let story =
        "uploaded scan_completed rejected accepted scan_requeued acceptance_revoked scan_completed malware_detected";
    assert_eq!(stack.story(&file).await, format!("{story} download_refused"));
}

#[tokio::test]
async fn a_wrong_signature_is_undone_by_a_bulk_rescan() {
    let mut stack = Stack::start().await;
    detect(&mut stack, b"an innocent form").await;
    let (innocent, guilty) = (stack.api.scanned("an innocent form").await, stack.api.scanned(eicar()).await);
    test_signatures::write(&stack.clamd.database).unwrap();
    stack.start_clamd().await;

    let rescan = async |filter: &[&str]| stack.cli(&[&["files", "rescan", "--json"], filter].concat()).await;
    rescan(&["--tenant", "default"]).await.fails(2, "name a status");
    assert_eq!(rescan(&["--scan-status", "infected", "--before", "2020-01-01"]).await.json()["requeued"], 0);
    assert_eq!(rescan(&["--signature", "New.Threat"]).await.json()["requeued"], 1);
    assert_eq!(outcome(&stack.api.settled(&innocent).await), "clean");
    assert_eq!(stack.api.show(&guilty).await["revision"], 2);
    assert_eq!(rescan(&[id(&guilty)]).await.json()["revision"], 3);
}

#[tokio::test]
async fn a_supervisor_refuses_a_blocked_file_and_its_uploader_is_told() {
    let stack = Stack::start().await;
    let ticket = stack.api.post("/v1/upload-tickets").json(&json!({"folder": "case-1"})).ask().await.json(201);
    let uploader = stack.api.with_key(ticket["token"].as_str().unwrap());
    let (file, clean) = (uploader.scanned(encrypted("statement")).await, stack.api.scanned("a letter").await);
    let refuse = |role, file, body| stack.api_as(role).post(&path(file, "/refuse")).json(&body).ask();
    refuse("caseworker", &file, json!({"reason": "no"})).await.refused(403, "role_required");
    refuse("supervisor", &file, json!({})).await.refused(422, "invalid_reason");
    refuse("supervisor", &clean, json!({"reason": "no"})).await.refused(409, "not_refusable");

    let actor = stack.issuer.token("default", "supervisor").unwrap();
    let command = ["--json", "files", "refuse", id(&file), "--reason", "Not asked for", "--actor", &actor];
    assert_eq!(stack.cli(&command).await.json()["refusal"]["reason"], "Not asked for");
    stack.api.content(&file).await.refused(409, "file_blocked");
    let told = uploader.show(&file).await;
    assert!(told["message"].as_str().unwrap().contains("refused") && told["refusal"].is_null(), "{told}");
}
