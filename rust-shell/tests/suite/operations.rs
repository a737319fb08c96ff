//! Scanning off, and what logs and metrics say.

mod tls;

use chrono::Utc;
use lazaretto_devstack::test_signatures::write_daily;
use serde_json::json;

use crate::support::api::{Ask, id, outcome};
use crate::support::{Backend, Stack, eicar, eventually};

#[tokio::test]
async fn the_guard_on_scanning_off() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.cli(&["policy", "set", "scanning=false"]).await.succeeds();
    for env in ["", "production", "staging", "test", "dev", "Development"] {
        stack.set("ENV", env);
        for role in ["api", "scanner"] {
            let refusal = stack.cli(&["serve", "--listen", "127.0.0.1:0", "--role", role]).await;
            refusal.fails(2, "no malware scan").fails(2, "LAZARETTO_ALLOW_UNSCANNED");
        }
    }
    for (env, overridden) in [("development", false), ("production", true), ("", true)] {
        stack.set("ENV", env);
        stack.set("ALLOW_UNSCANNED", overridden);
        stack.serve(&[]).await;
        assert!(stack.log().contains(r#""level":"WARN","message":"scanning is off"#));
        let file = stack.api.scanned("with no clamd at all").await;
        assert_eq!((outcome(&file), &file["viewable"]), ("skipped scanning_off".into(), &json!(true)));
    }
    assert!(stack.api.get("/metrics").ask().await.text().contains("lazaretto_scanning_off 1"));
}

#[tokio::test]
async fn scanning_off_has_no_effect_in_a_process_that_did_not_pass_the_guard() {
    let stack = Stack::start().await;
    stack.policy(json!({"scanning": false})).await;
    assert_eq!(outcome(&stack.api.scanned(eicar()).await), "infected malware_detected");
}

#[tokio::test]
async fn what_passed_without_a_real_scan_is_scanned_afterwards() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.set("ENV", "development");
    let mut stack = stack.running().await;
    let (held, tested) = (stack.api.scanned(eicar()).await, stack.api.scanned("real malware").await);
    assert_eq!(tested["scan"]["test_signatures"], true);

    stack.policy(json!({"scanning": false})).await;
    let unscanned = stack.api.scanned(eicar()).await;
    assert_eq!(stack.api.content(&unscanned).await.status, 200);
    stack.api.decide(&held, "/rescan").await.json(200);
    assert_eq!(outcome(&stack.api.settled(&held).await), "infected malware_detected");

    stack.policy(json!({"scanning": true})).await;
    eventually("it is scanned", async || stack.api.show(&unscanned).await["scan_status"] == "infected").await;
    assert_eq!(stack.api.show(&tested).await, tested);
    write_daily(&stack.clamd.database, 9, Utc::now(), &[("Eicar", &eicar()), ("Real", b"real malware")]).unwrap();
    stack.start_clamd().await;
    eventually("it is scanned for real", async || stack.api.show(&tested).await["scan_status"] == "infected").await;
}

#[tokio::test]
async fn logs_metrics_and_events_hold_no_name_signature_or_secret() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.set("LOG_LEVEL", "trace");
    let stack = stack.running().await;
    let (supervisor, token) = (stack.api_as("supervisor"), stack.issuer.token("default", "supervisor").unwrap());
    let file = stack.api.acting_as(&token).upload_with("name=MARKER.com&folder=MARKER&wait=60", eicar()).await;
    let form =
        reqwest::multipart::Form::new().part("file", reqwest::multipart::Part::bytes(eicar()).file_name("MARKER"));
    stack.api.post("/v1/files?wait=60").multipart(form).ask().await.json(201);
    supervisor.content(&file).await.refused(409, "file_blocked");
    supervisor.release(&file, "MARKER is fine").await.refused(403, "own_upload");
    for refused in ["/v1/files?name=MARKER/", "/v1/files?name=MARKER%00", "/v1/files/MARKER/accept", "/MARKER"] {
        assert!(stack.api.post(refused).body("MARKER").ask().await.status >= 400);
    }

    let (log, metrics) = (stack.log(), stack.api.get("/metrics").ask().await.text());
    assert!(log.contains(id(&file)) && log.lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()));
    for expected in [
        r#"lazaretto_scan_outcomes_total{outcome="infected",reason="malware_detected"} 2"#,
        "lazaretto_pass_duration_seconds_count 2",
        "lazaretto_pending_files 0",
        "lazaretto_oldest_pending_age_seconds 0",
        "lazaretto_definitions_age_seconds ",
        "lazaretto_scanner_fit 1",
        "lazaretto_scanning_off 0",
    ] {
        assert!(metrics.contains(expected), "{expected} is not in {metrics}");
    }
    let told = (log + &metrics).to_lowercase();
    for secret in ["marker", "eicar", "found", "login-secret", &stack.api.key, &token] {
        assert!(!told.contains(&secret.to_lowercase()), "{secret} was told");
    }
    let events = json!(stack.events(&file).await).to_string();
    assert!(!events.contains("MARKER") && !events.contains("null"), "{events}");
}

#[tokio::test]
async fn a_late_backlog_is_warned_of() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.policy(json!({"backlog_warn_age": "1ms"})).await;
    stack.serve(&["--role", "api"]).await;
    stack.api.upload("nobody scans this").await;
    eventually("the warning", async || stack.log().contains("longer than backlog_warn_age")).await;
    assert!(stack.api.get("/metrics").ask().await.text().contains("lazaretto_pending_files 1"));
}
