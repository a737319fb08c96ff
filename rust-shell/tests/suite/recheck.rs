//! New definitions find what the old ones missed.

use chrono::Utc;
use lazaretto_clamd::probe::TEST_SIGNATURES_MARK;
use lazaretto_devstack::test_signatures::write_daily;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::api::{Ask, id, outcome};
use crate::support::{Stack, eicar, eventually};

/// As freshclam would: a newer daily database, and a reload of the running clamd.
async fn publish(stack: &Stack, version: u32, threats: &[&[u8]]) {
    let eicar = eicar();
    let known = [("Eicar", &eicar[..]), ("Mark", TEST_SIGNATURES_MARK)];
    let detected: Vec<_> = known.into_iter().chain(threats.iter().map(|bytes| ("New.Threat", *bytes))).collect();
    write_daily(&stack.clamd.database, version, Utc::now(), &detected).unwrap();
    // clamd may drop the command of a client that hangs up before the answer.
    let (mut clamd, mut answer) = (tokio::net::UnixStream::connect(&stack.clamd.socket).await.unwrap(), Vec::new());
    clamd.write_all(b"zRELOAD\0").await.unwrap();
    clamd.read_to_end(&mut answer).await.unwrap();
    assert_eq!(answer, b"RELOADING\0");
}

#[tokio::test]
async fn a_downloaded_file_is_quarantined_with_its_downloaders_listed() {
    let stack = Stack::start().await;
    stack.cli(&["policy", "set", "recheck_after=0,7 days"]).await.succeeds();
    let (threat, harmless) = (stack.api.scanned("unknown today").await, stack.api.scanned("harmless for good").await);
    for role in ["caseworker", "supervisor", "caseworker"] {
        assert_eq!(stack.api_as(role).content(&threat).await.status, 200);
    }
    stack.api_as("caseworker").decide(&threat, "/accept").await.json(200);

    publish(&stack, 2, &[b"unknown today"]).await;
    stack.until_sql("select array_agg(definitions) from quarantine.rechecks", "{2}").await;
    assert_eq!(stack.api.show(&harmless).await, harmless);
    let threat = stack.api.show(&threat).await;
    assert_eq!((outcome(&threat), &threat["scan"]["definitions"]), ("infected malware_detected".into(), &json!("2")));

    assert!(stack.story(&threat).await.ends_with("accepted scan_completed malware_detected acceptance_revoked"));
    let detection = stack.events(&threat).await.into_iter().nth_back(1).unwrap();
    assert_eq!(detection["data"]["downloaded_by"], json!(["dev-caseworker", "dev-supervisor"]));
    stack.api.content(&threat).await.refused(409, "file_blocked");
    let listed = stack.cli(&["files", "downloaders", id(&threat), "--json"]).await.json();
    assert_eq!((&listed[0]["actor"], &listed[0]["downloads"]), (&json!("dev-caseworker"), &json!(2)));
}

#[tokio::test]
async fn a_verdict_that_always_times_out_is_logged_and_holds_up_no_other() {
    let stack = Stack::start().await;
    stack
        .sql(
            "create function time_out() returns trigger language plpgsql as $$ begin raise query_canceled; end $$;
             create trigger time_out before update on quarantine.files
             for each row when (new.name = 'slow' and new.scan_status <> 'pending') execute function time_out()",
        )
        .await;
    stack.api.upload_with("name=slow", eicar()).await;
    assert_eq!(outcome(&stack.api.scanned("another tenant's letter").await), "clean");
    eventually("the log says so", async || stack.log().contains("pass went unreported")).await;
    assert!(stack.api.get("/metrics").ask().await.text().contains(r#"outcome="unreported""#));
}

#[tokio::test]
async fn a_burst_of_detections_pauses_rechecks_and_raises_an_alert() {
    let mut stack = Stack::prepare(crate::support::Backend::Folder).await;
    stack.policy(json!({"recheck_after": "0", "recheck_burst": 2})).await;
    stack.set("SCAN_CONCURRENCY", 1);
    let stack = stack.running().await;
    for _ in 0..6 {
        stack.api.scanned("an ordinary form").await;
    }
    let infected = "select count(*) from quarantine.files where scan_status = 'infected'";

    publish(&stack, 2, &[b"an ordinary form"]).await;
    eventually("the alert", async || stack.log().contains("rechecks are paused")).await;
    assert!(stack.api.get("/metrics").ask().await.text().contains("lazaretto_rechecks_paused 1"));
    assert_eq!(outcome(&stack.api.scanned("a live upload").await), "clean");
    // One more recheck may have been under way.
    assert!(["2", "3"].contains(&&*stack.sql(infected).await));

    stack.cli(&["policy", "resume-rechecks"]).await.succeeds();
    stack.until_sql(&format!("select ({infected}) > 3"), "t").await;
}
