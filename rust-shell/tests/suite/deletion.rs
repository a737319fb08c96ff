//! Deleting, legal holds, and reconciling the store with the database.

use object_store::ObjectStoreExt;
use serde_json::{Value, json};

use crate::support::api::{Ask, id, outcome};
use crate::support::{Backend, Stack, eicar, eventually};

crate::on_both_stores!(deleting_erases_bytes_and_labels, reconcile_reports_and_acts_only_on_request);

async fn until_objects(stack: &Stack, count: usize) {
    eventually(&format!("the store has {count} objects"), async || stack.object_count().await == count).await;
}

async fn deleting_erases_bytes_and_labels(backend: Backend) {
    let stack = Stack::prepare(backend).await.running().await;
    let file = stack.api.upload_with("name=diagnosis.txt&folder=case-7&wait=60", "some text").await;
    assert_eq!((stack.api.delete(&file).await.status, stack.api.delete(&file).await.status), (204, 204));
    until_objects(&stack, 0).await;

    let shown = stack.api.show(&file).await;
    assert!(shown["deleted_at"].is_string() && shown["name"].is_null() && shown["folder"].is_null());
    stack.api.content(&file).await.refused(410, "file_deleted");
    stack.api.decide(&file, "/rescan").await.refused(409, "bytes_gone");
    assert_eq!(stack.api.get("/v1/files").ask().await.json(200)["items"], json!([]));
    assert_eq!(stack.story(&file).await, "uploaded scan_completed deleted bytes_removed");
}

#[tokio::test]
async fn a_kill_between_settle_and_removal_leaves_no_bytes() {
    let mut stack = Stack::start().await;
    stack.policy(json!({"keep_infected": "0"})).await;
    // Holding the lock that removal needs keeps the server between the two steps until it is killed.
    let mut blocker = stack.db.begin().await.unwrap();
    sqlx::query("lock table quarantine.holds in exclusive mode").execute(&mut *blocker).await.unwrap();
    assert_eq!(outcome(&stack.api.scanned(eicar()).await), "infected malware_detected");
    stack.kill_server();
    blocker.rollback().await.unwrap();
    // As if it had also claimed the removal before it died.
    stack.sql("select quarantine.claim_deletions()").await;
    assert_eq!(stack.object_count().await, 1);

    stack.serve(&[]).await;
    until_objects(&stack, 0).await;
    stack.until_sql("select count(*) from quarantine.pending_deletions", "0").await;
}

#[tokio::test]
async fn a_hold_stops_every_path_that_deletes() {
    let stack = Stack::start().await;
    stack.policy(json!({"keep_infected": "0", "keep_error": "0"})).await;
    let hold =
        stack.cli(&["holds", "place", "--folder", "lawsuit", "--reason", "a court order", "--json"]).await.json();
    let upload = async |bytes: &[u8]| stack.api.upload_with("folder=lawsuit&wait=60", bytes).await;

    let clean = upload(b"some evidence").await;
    stack.api.delete(&clean).await.refused(409, "legal_hold");
    upload(&eicar()).await;
    let failed = stack.api.post("/v1/files?folder=lawsuit&size=1").body("too long").ask().await.json(422);
    stack.api.settled(&json!({"id": failed["file_id"]})).await;
    let damaged = upload(b"more evidence").await;
    stack.objects().put(&stack.object_of(&damaged).await, "altered".into()).await.unwrap();
    stack.api.content(&damaged).await.refused(500, "identity_mismatch");
    stack.objects().put(&"files/00/stray".into(), "a stray".into()).await.unwrap();
    stack.cli(&["reconcile", "--remove", "--older-than", "0s"]).await.fails(1, "legal hold");

    // Once a later removal is done, housekeeping has passed all of these over.
    stack.api.delete(&stack.api.scanned("under no hold").await).await;
    stack.until_sql("select array_agg(on_hold) from quarantine.pending_deletions", "{t,t,t}").await;
    assert_eq!(stack.object_count().await, 5);

    stack.cli(&["holds", "place", "--file", id(&clean), "--reason", "still needed"]).await.succeeds();
    stack.cli(&["holds", "release", id(&hold)]).await.succeeds();
    until_objects(&stack, 2).await;
    stack.api.delete(&clean).await.refused(409, "legal_hold");
    assert!(stack.cli(&["holds", "list"]).await.succeeds().out.contains("still needed"));
}

async fn reconcile_reports_and_acts_only_on_request(backend: Backend) {
    let stack = Stack::prepare(backend).await.running().await;
    let (whole, lost) = (stack.api.scanned("still there").await, stack.api.scanned("to be lost").await);
    stack.objects().put(&"files/00/restored".into(), "someone's upload".into()).await.unwrap();
    assert!(stack.cli(&["reconcile"]).await.succeeds().out.contains("agree"), "a young object may yet be registered");

    stack.objects().delete(&stack.object_of(&lost).await).await.unwrap();
    let reconcile = async |action: &[&str]| {
        let ran = stack.cli(&[&["reconcile", "--json", "--older-than", "0s"], action].concat()).await;
        serde_json::from_str::<Value>(&ran.fails(1, "row_without_bytes").out).unwrap()
    };
    let report = reconcile(&[]).await;
    assert_eq!((&report[0]["file_id"], &report[1]["finding"]), (&lost["id"], &json!("object_without_row")));

    let adopted = json!({"id": reconcile(&["--adopt", "default"]).await[1]["file_id"]});
    assert_eq!(outcome(&stack.api.settled(&adopted).await), "clean");
    assert_eq!(stack.api.content(&adopted).await.text(), "someone's upload");

    stack.objects().put(&"files/00/junk".into(), "junk".into()).await.unwrap();
    assert_eq!(reconcile(&["--remove"]).await[1]["action"], "queued_for_removal");
    until_objects(&stack, 2).await;
    assert_eq!(stack.api.content(&whole).await.text(), "still there");
}

#[tokio::test]
async fn old_unfinished_writes_are_swept_and_nothing_else() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    std::fs::create_dir_all(stack.path("objects/files/00")).unwrap();
    for (name, hours) in [("abandoned#1", 25), ("in-progress#1", 1), ("without-a-row", 25)] {
        let file = std::fs::File::create(stack.path("objects/files/00").join(name)).unwrap();
        file.set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(hours * 3600)).unwrap();
    }
    stack.serve(&["--role", "scanner"]).await;
    until_objects(&stack, 2).await;
    assert!(!stack.path("objects/files/00/abandoned#1").exists());
}
