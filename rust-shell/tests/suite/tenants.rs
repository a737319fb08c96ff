//! A tenant's own policy, quota and turn, and the labels and searches of its files.

use base64::prelude::{BASE64_STANDARD, Engine};
use lazaretto_devstack::Child;
use nix::sys::signal::Signal;
use reqwest::Method;
use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};

use crate::support::api::{Ask, id, outcome, path};
use crate::support::{Backend, Stack, eicar, eventually};
use crate::tus;

async fn run(stack: &Stack, line: &str) -> crate::support::Ran {
    stack.cli(&line.split(' ').collect::<Vec<_>>()).await
}

async fn listed(stack: &Stack, query: &str) -> Vec<String> {
    let page = stack.api.get(&format!("/v1/files?{query}")).ask().await.json(200);
    page["items"].as_array().unwrap().iter().map(|file| file["name"].as_str().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn metadata_comes_by_every_way_in_and_can_be_changed_and_searched() {
    let stack = Stack::start().await;
    let api = &stack.api;
    let file = api.upload_with("name=query&meta.case=7%2F%C3%A9", "text").await;
    let form = Form::new().text("meta.case", "7/é").part("file", Part::text("text").file_name("form"));
    api.post("/v1/files").multipart(form).ask().await.json(201);
    let [name, case] = ["tus", "7/é"].map(|text| BASE64_STANDARD.encode(text));
    tus::created(
        tus::create(api, 4).header("upload-metadata", format!("filename {name},meta.case {case}")).ask().await,
    );
    let ticket = run(&stack, "files ticket --folder f --max-files 2 --meta case=7/é --json").await.json();
    let stranger = api.with_key(ticket["token"].as_str().unwrap());
    stranger.upload_with("name=ticket", "text").await;
    stranger.post("/v1/files?meta.case=8").body("text").ask().await.refused(422, "invalid_metadata");
    std::fs::create_dir(stack.path("old")).unwrap();
    std::fs::write(stack.path("old/import"), "text").unwrap();
    run(&stack, "import old --meta case=7/é").await.succeeds();
    std::fs::write(stack.path("command"), "text").unwrap();
    run(&stack, "upload command --meta case=7/é").await.succeeds();
    api.upload_with("name=other&meta.case=8", "text").await;
    let all = ["query", "form", "tus", "ticket", "import", "command"];
    assert_eq!(listed(&stack, "meta.case=7%2F%C3%A9&order=oldest").await, all);

    let line = format!("files change {} --name new --folder g --meta case= --meta kind=id --json", id(&file));
    assert_eq!(run(&stack, &line).await.json()["metadata"], json!({"kind": "id"}));
    assert_eq!(listed(&stack, "meta.kind=id&folder=g&name=new").await, ["new"]);
    let change = api.request(Method::PATCH, &path(&file, "")).json(&json!({"name": "newer"}));
    change.header("if-match", "\"1\"").ask().await.refused(412, "revision_mismatch");

    let too_much: String = (0..21).map(|key| format!("&meta.k{key}=v")).collect();
    api.post(&format!("/v1/files?name=x{too_much}")).body("text").ask().await.refused(422, "invalid_metadata");
    api.get("/v1/files?colour=red").ask().await.refused(400, "invalid_parameter");
    assert_eq!(listed(&stack, "").await.len(), 7);
    assert_eq!(listed(&stack, "uploaded_by=").await, [""; 0], "an unset variable must not list all");

    let deleting = "files delete --meta case=7/é";
    assert!(run(&stack, deleting).await.succeeds().out.contains("would be deleted: 5,"));
    assert!(run(&stack, &format!("{deleting} --limit 2 --yes")).await.succeeds().out.contains("deleted: 2,"));
    run(&stack, "files delete --yes").await.fails(2, "needs a filter");
    run(&stack, &format!("{deleting} --yes")).await.succeeds();
    assert_eq!(listed(&stack, "").await, ["other", "new"]);
}

#[tokio::test]
async fn a_tenant_has_its_own_policy_quota_and_keep_time() {
    let stack = Stack::start().await;
    let tax = stack.api.with_key(&stack.trusting_tenant("tax").await);
    run(&stack, "policy set --tenant tax keep_files=30").await.fails(2, "unit");
    run(&stack, "policy set --tenant tax quota_files=2 denied_types=application/pdf").await.succeeds();
    let shown = run(&stack, "policy show --tenant tax --json").await.json();
    assert_eq!((&shown["sources"]["quota_files"], &shown["keep_files"]), (&json!("tenant"), &json!("forever")));
    assert_eq!(tax.get("/v1/policy").ask().await.json(200), shown);

    let (file, _) = (tax.scanned("text").await, tus::created(tus::create(&tax, 100).ask().await));
    tax.post("/v1/files").body("more").ask().await.refused(403, "quota_exceeded");
    let usage = json!({"tenant": "tax", "files": 2, "bytes": 104, "quota_files": 2, "quota_bytes": null});
    assert_eq!(tax.get("/v1/usage").ask().await.json(200), usage);
    assert_eq!(run(&stack, "tenants usage --json").await.json()[1], usage);
    let kept = stack.api.scanned("text").await;

    stack.sql("select pg_sleep(1)").await;
    run(&stack, "policy set --tenant tax keep_files=1s").await.fails(2, "would delete 2 files");
    run(&stack, "policy set --tenant tax keep_files=1s --yes").await.succeeds();
    eventually("the file is deleted", async || tax.show(&file).await["deleted_at"].is_string()).await;
    assert_eq!(stack.api.content(&kept).await.text(), "text");
    tax.upload("there is room again").await;
}

#[tokio::test]
async fn a_letter_is_scanned_before_most_of_an_earlier_flood() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.serve(&["--role", "api"]).await;
    let tax = stack.api.with_key(&stack.trusting_tenant("tax").await);
    futures::future::join_all((0..60).map(|number| stack.api.upload(format!("flood {number}")))).await;
    let letter = tax.upload("a letter").await;
    stack.start_clamd().await;
    let _scanner = stack.spawn(&["--role", "scanner"], "scanner.log").await;
    assert_eq!(outcome(&tax.settled(&letter).await), "clean");
    let before = format!(
        "select count(*) < 30 from quarantine.files
         where scanned_at < (select scanned_at from quarantine.files where id = '{}')",
        id(&letter)
    );
    assert_eq!(stack.sql(&before).await, "t");
}

#[tokio::test]
async fn searches_are_csv_in_which_text_stays_text() {
    let stack = Stack::start().await;
    stack.api.upload_with("name=%3Dcmd%7C%22a%22,b%3Bc&meta.case=%C3%A9", "text").await;
    stack
        .sql(&format!(
            "select (quarantine.register(quarantine._object_key(), 1, repeat('0', 64), '{{}}', '{}')).outcome
        from generate_series(1, 450)",
            json!({"key": crate::support::sha256(stack.api.key.as_bytes())})
        ))
        .await;
    let text = run(&stack, "files list --csv").await.succeeds().out;
    let rows: Vec<Value> = csv::Reader::from_reader(text.as_bytes())
        .deserialize::<std::collections::BTreeMap<String, String>>()
        .map(|row| json!(row.unwrap()))
        .collect();
    assert_eq!(rows.len(), 451, "every page is there");
    assert_eq!((&rows[450]["name"], &rows[450]["metadata"]), (&json!("'=cmd|\"a\",b;c"), &json!(r#"{"case":"é"}"#)));
}

#[tokio::test]
async fn an_audit_key_follows_every_event_of_its_tenant() {
    let stack = Stack::start().await;
    let _emitter = Child::spawn(&mut stack.command(&["emit"]), &stack.path("emitter.log"), Signal::SIGKILL).unwrap();
    let (api, tax) = (&stack.api, stack.api.with_key(&stack.trusting_tenant("tax").await));
    let endpoints = crate::webhooks::endpoints::Endpoints::start().await;
    run(&stack, &format!("webhooks add {}/siem --family audit", endpoints.url)).await.succeeds();
    for (api, actor) in [(&tax, "theirs"), (api, "@ours")] {
        let event = json!({"type": "invoice.approved", "actor": actor, "resource": "invoice/1"});
        api.post("/v1/chain/audit/events").json(&event).ask().await.json(202);
    }
    let followed = api.get("/v1/events?family=audit&wait=30").ask().await.json(200);
    assert_eq!(followed["items"].as_array().unwrap().len(), 1);
    assert_eq!(followed["items"][0]["actor"], "@ours");
    assert_eq!(endpoints.until("/siem", 1).await[0]["actor"], "@ours");
    assert!(api.get("/v1/chain/audit/events?format=csv").ask().await.text().contains("\"'@ours\""));

    let infected = api.scanned(eicar()).await;
    for _ in 0..3 {
        api.content(&infected).await.refused(409, "file_blocked");
    }
    stack.until_sql("select count(*) from chain.staged", "0").await;
    let refusals = async |query| {
        let page = api.get(query).ask().await.json(200);
        page["items"].as_array().unwrap().iter().filter(|item| item["type"] == "file.download_refused").count()
    };
    assert_eq!((refusals("/v1/events").await, refusals("/v1/events?family=files").await), (0, 1));
}
