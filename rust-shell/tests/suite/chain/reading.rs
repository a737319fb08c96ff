//! Search, attestation, history and jobs over HTTP, each within its tenant.

use serde_json::{Value, json};

use super::rig::{Rig, answer, event};
use crate::support::api::Api;
use crate::support::eventually;

fn column<'a>(page: &'a Value, name: &str) -> Vec<&'a str> {
    page["items"].as_array().unwrap().iter().map(|event| event[name].as_str().unwrap()).collect()
}

#[tokio::test]
async fn no_tenant_finds_attests_or_collides_with_anothers_events() {
    let (rig, _workers) = Rig::running().await;
    rig.sql("select quarantine.create_tenant('north')").await;
    let north = rig.client("north", "log,audit").await;
    let (shared_id, own_id) = (uuid::Uuid::from_u128(1), uuid::Uuid::from_u128(2));
    let identified = |id, resource| {
        let mut event = event(resource);
        event["event_id"] = json!(id);
        event
    };
    rig.log_events(json!([identified(shared_id, "ours/1"), identified(own_id, "ours/2")]).to_string()).await;
    assert_eq!(answer(north.post("/v1/chain/audit/events").json(&identified(shared_id, "theirs/1"))).await.0, 202);
    rig.settle().await;

    let read_as_north = async |path: &str| answer(north.get(path)).await;
    assert_eq!(column(&rig.read("/v1/chain/audit/events").await.1, "resource"), ["ours/2", "ours/1"]);
    assert_eq!(column(&read_as_north("/v1/chain/audit/events").await.1, "resource"), ["theirs/1"]);
    assert_eq!(read_as_north("/v1/chain/audit/events?resource=ours/2").await.1["items"], json!([]));

    let attest = |id| format!("/v1/chain/attest?family=audit&event_id={id}");
    let (ours, theirs) = (rig.read(&attest(shared_id)).await, read_as_north(&attest(shared_id)).await);
    assert_eq!((ours.0, theirs.0), (200, 200));
    assert_ne!(ours.1["position"], theirs.1["position"]);
    assert_eq!(rig.read(&attest(own_id)).await.0, 200);
    assert_eq!(read_as_north(&attest(own_id)).await, read_as_north(&attest(uuid::Uuid::max())).await);
    assert_eq!(read_as_north(&attest(own_id)).await.0, 404);
}

#[tokio::test]
async fn a_search_is_paged() {
    let (rig, _workers) = Rig::running().await;
    rig.log_events(json!([event("1"), event("2"), event("3")]).to_string()).await;
    rig.settle().await;

    let (_, first) = rig.read("/v1/chain/audit/events?actor=alex&type=invoice.approved&limit=2").await;
    let (_, second) = rig.read(&format!("/v1/chain/audit/events?cursor={}", first["next"].as_str().unwrap())).await;
    assert_eq!((column(&first, "resource"), column(&second, "resource")), (vec!["3", "2"], vec!["1"]));
    assert_eq!((&second["next"], &second["items"][0]["anchored"]), (&Value::Null, &json!(true)));
    assert_eq!(rig.read("/v1/chain/audit/events?since=yesterday").await.0, 400);
}

#[tokio::test]
async fn a_files_history_gains_its_positions() {
    let rig = Rig::new().await;
    let (_, file) = rig.post("/v1/files?name=payslip.txt", "wages").await;
    let path = format!("/v1/files/{}/history", file["id"].as_str().unwrap());
    let (_, staged) = rig.read(&path).await;
    assert_eq!((column(&staged, "type"), &staged["items"][0]["position"]), (vec!["file.uploaded"], &Value::Null));

    let _workers = rig.workers().await;
    let (_, chained) = rig.read(&path).await;
    assert_eq!(column(&chained, "event_id"), column(&staged, "event_id"));
    assert_eq!(
        (&chained["items"][0]["position"]["family"], &chained["items"][0]["anchored"]),
        (&json!("files"), &json!(true))
    );

    let printed = rig.cli(&["files", "history", file["id"].as_str().unwrap()]).await;
    assert!(printed.succeeds().out.contains("file.uploaded"));
}

#[tokio::test]
async fn a_job_is_one_at_a_time_and_only_its_requester_sees_it() {
    let (rig, workers) = Rig::running().await;
    drop(workers.verifier);
    let verify = async || rig.post("/v1/chain/verify", r#"{"family": "audit", "loop": "scrub"}"#).await;
    let ((code, job), (again, problem)) = (verify().await, verify().await);
    assert_eq!((code, again, &problem["job_id"]), (202, 409, &job["job_id"]));

    let poll_url = job["poll_url"].as_str().unwrap();
    assert_eq!(rig.read(poll_url).await.1["state"], "queued");
    assert_eq!(answer(rig.client("default", "audit").await.get(poll_url)).await.0, 404);
    let _verifier = rig.start("verifier");
    eventually("the job passes", async || rig.read(poll_url).await.1["state"] == "ok").await;
}

#[tokio::test]
async fn signature_names_are_for_supervisors_and_folders_confine_history() {
    let (rig, _workers) = Rig::running().await;
    let (_, file) = rig.post("/v1/files?folder=case-1", "content").await;
    let file_id = file["id"].as_str().unwrap();
    let detection = json!({
        "type": "file.malware_detected", "actor": "lazaretto:scanner", "resource": format!("file/{file_id}"),
        "data": {"revision": 2, "signature": "Test.Name"},
    });
    rig.sql(&format!("select quarantine._stage_events(array[('default', 'test', '{detection}')::quarantine.event])"))
        .await;
    rig.settle().await;

    let confined = rig.issuer.sign(&json!({
        "iss": lazaretto::dev::actors::ISSUER, "aud": "default", "sub": "sam", "exp": u32::MAX, "folders": ["case-2"],
    }));
    let confined = rig.api.acting_as(&confined.unwrap());
    let paths = [(format!("/v1/files/{file_id}/history"), 404), ("/v1/chain/files/events".into(), 403)];
    for (path, _) in &paths {
        let seen_by = async |client: &Api| answer(client.get(path)).await.1.to_string();
        for client in [&rig.api, &rig.api_as("caseworker")] {
            let seen = seen_by(client).await;
            assert!(seen.contains("file.malware_detected") && !seen.contains("Test.Name"), "{seen}");
        }
        assert!(seen_by(&rig.api_as("supervisor")).await.contains("Test.Name"));
    }
    rig.run("tenants set default --folders-claim folders").await.succeeds();
    for (path, refusal) in paths {
        assert_eq!(answer(confined.get(&path)).await.0, refusal);
    }
}
