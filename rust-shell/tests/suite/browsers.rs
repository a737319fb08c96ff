//! Upload tickets, download links and CORS.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::api::{Api, Ask, id, outcome, path};
use crate::support::{Backend, Stack, eicar, encrypted};
use crate::tus;

pub async fn ticket(minter: &Api, wanted: Value) -> Api {
    let ticket = minter.post("/v1/upload-tickets").json(&wanted).ask().await.json(201);
    Api::new(&minter.url, ticket["token"].as_str().unwrap())
}

pub async fn link(minter: &Api, file: &Value) -> String {
    let link = minter.post(&path(file, "/links")).ask().await.json(201);
    link["url"].as_str().unwrap().strip_prefix(&minter.url).unwrap().to_owned()
}

#[tokio::test]
async fn a_ticket_does_nothing_outside_its_scope() {
    let stack = Stack::start().await;
    let neighbour = stack.api.upload_with("folder=case-1&wait=60", "someone else's").await;
    let wanted = json!({"folder": "case-1", "max_bytes": 300, "types": ["text/*", "application/zip"], "max_files": 3});
    let page = ticket(&stack.api_as("supervisor"), wanted).await;

    page.post("/v1/files?folder=case-2").body("text").ask().await.refused(403, "folder_forbidden");
    let too_large = page.post("/v1/files").body(vec![b'x'; 301]).ask().await.refused(413, "file_too_large");
    assert_eq!(too_large, "The file is larger than the limit of 300 bytes. Send a smaller file.");
    tus::create(&page, 301).ask().await.refused(413, "file_too_large");
    assert_eq!(outcome(&page.scanned(b"\x89PNG\r\n\x1a\n and so on").await), "failed file_type_denied");

    let upload = tus::created(tus::create(&page, 68).ask().await);
    tus::patch(&page, &upload, 0, &eicar()).ask().await;
    let infected = page.settled(&upload).await;
    assert_eq!((outcome(&infected), &infected["signature"]), ("infected malware_detected".into(), &Value::Null));

    let bytes = encrypted("mine");
    let last = || page.post("/v1/files?wait=60").header("idempotency-key", "k").body(bytes.clone()).ask();
    let own = last().await.json(201);
    assert_eq!(
        (&own["folder"], &own["uploaded_by"]),
        (&json!("case-1"), &json!(stack.column(&own, "submitter").await))
    );
    assert_eq!(last().await.json(201), own);
    page.post("/v1/files").body("a fourth").ask().await.refused(403, "ticket_used_up");
    page.post("/v1/files").header("idempotency-key", "new").body("a fourth").ask().await.refused(403, "ticket_used_up");
    stack.api_as("supervisor").release(&own, "it is only mine").await.refused(403, "own_upload");
    stack.api_as("admin").release(&own, "a note for staff").await.json(200);
    let rejection = stack.api_as("caseworker").post(&path(&own, "/reject")).json(&json!({"reason": "for staff too"}));
    assert_eq!(rejection.ask().await.json(200)["uploaded_by"], "dev-supervisor");
    let seen = page.show(&own).await.to_string();
    assert!(!seen.contains("staff") && !seen.contains("dev-") && seen.contains("reviewed and rejected"), "{seen}");

    page.get(&path(&neighbour, "")).ask().await.refused(404, "file_not_found");
    let with_actor = page.acting_as(&stack.issuer.token("default", "admin").unwrap());
    for request in [
        page.get("/v1/files"),
        page.get(&path(&own, "/content")),
        page.get(&path(&own, "/history")),
        page.post(&path(&own, "/links")),
        page.post(&path(&own, "/rescan")),
        page.request(Method::DELETE, &path(&own, "")),
        page.post("/v1/upload-tickets").json(&json!({"folder": "case-2"})),
        page.post("/v1/chain/audit/events").body("{}"),
        with_actor.get(&path(&own, "")),
    ] {
        request.ask().await.refused(403, "scope_missing");
    }
}

#[tokio::test]
async fn a_ticket_is_never_overdrawn_and_ends_with_its_time_or_its_key() {
    let stack = Stack::start().await;
    let page = ticket(&stack.api, json!({"folder": "a", "max_files": 2})).await;
    let racing = futures::future::join_all((0..6).map(|_| page.post("/v1/files").body("some text").ask())).await;
    assert_eq!(racing.iter().filter(|answer| answer.status == 201).count(), 2);
    assert_eq!(stack.object_count().await, 2);

    for wanted in
        [json!({"expires_in": 0}), json!({"expires_in": 86401}), json!({"max_files": 0}), json!({"types": ["pdf"]})]
    {
        let mut wanted = wanted;
        wanted["folder"] = "a".into();
        stack.api.post("/v1/upload-tickets").json(&wanted).ask().await.refused(400, "invalid_parameter");
    }
    let brief = ticket(&stack.api, json!({"folder": "a", "expires_in": 3})).await;
    let unfinished = tus::created(tus::create(&brief, 5).ask().await);
    assert_eq!(outcome(&stack.api.settled(&unfinished).await), "failed upload_expired");
    brief.post("/v1/files").body("late").ask().await.refused(401, "ticket_expired");

    let orphan = stack.cli(&["files", "ticket", "--folder", "a", "--json"]).await.json();
    stack.sql("select quarantine.revoke_key(id) from quarantine.key_list").await;
    stack
        .api
        .with_key(orphan["token"].as_str().unwrap())
        .post("/v1/files")
        .body("x")
        .ask()
        .await
        .refused(401, "invalid_key");
}

#[tokio::test]
async fn a_link_is_checked_against_the_file_when_it_is_used() {
    let stack = Stack::start().await;
    let (file, anyone) = (stack.api.scanned("some text").await, stack.api.with_key("none"));
    let held = stack.api.scanned(eicar()).await;
    stack.api.post(&path(&held, "/links")).ask().await.refused(409, "file_blocked");
    stack
        .api
        .post(&path(&file, "/links"))
        .json(&json!({"expires_in": 3601}))
        .ask()
        .await
        .refused(400, "invalid_parameter");

    let before_rescan = link(&stack.api_as("caseworker"), &file).await;
    assert_eq!(anyone.get(&before_rescan).header("range", "bytes=5-").ask().await.text(), "text");
    assert_eq!(stack.events(&file).await.pop().unwrap()["actor"], "dev-caseworker");
    anyone.get(&format!("{before_rescan}0")).ask().await.refused(410, "link_expired");
    anyone.with_key(&before_rescan["/v1/links/".len()..]).content(&file).await.refused(401, "invalid_key");
    stack.api.decide(&file, "/rescan").await.json(200);
    assert_eq!(outcome(&stack.api.settled(&file).await), "clean");
    anyone.get(&before_rescan).ask().await.refused(410, "link_expired");

    let brief = stack.cli(&["files", "link", id(&file), "--expires-in", "1"]).await.succeeds().out;
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    anyone.get(&brief.trim()[stack.api.url.len()..]).ask().await.refused(410, "link_expired");

    let before_deletion = link(&stack.api, &file).await;
    stack.api.delete(&file).await;
    anyone.get(&before_deletion).ask().await.refused(410, "file_deleted");
    assert!(!stack.log().contains("lzl_"));
}

#[tokio::test]
async fn only_listed_origins_are_let_in() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.set("CORS_ORIGINS", "https://Portal.example.org/, http://localhost:3000");
    stack.serve(&["--role", "api"]).await;
    for (origin, target, allowed) in [
        ("https://portal.example.org", "/v1/files", true),
        ("http://localhost:3000", "/v1/uploads", true),
        ("https://portal.example.org.example.net", "/v1/files", false),
        ("null", "/v1/files", false),
        ("https://portal.example.org", "/metrics", false),
    ] {
        let preflight = stack.api.request(Method::OPTIONS, target).header("origin", origin);
        let answer = preflight.header("access-control-request-method", "POST").ask().await;
        assert_eq!(
            answer.header("access-control-allow-origin"),
            if allowed { origin } else { "" },
            "{origin} {target}"
        );
        assert_eq!(answer.header("access-control-allow-credentials"), "");
    }
}
