//! A tenant's own quotas, keep times, holds, metadata and exports, as the console shows them.

use serde_json::json;

use super::{page_of, start_emitter, token};
use crate::support::Stack;
use crate::support::browser::{Browser, ENTER};

#[tokio::test]
async fn usage_metadata_keep_times_and_holds_are_shown_and_events_exported() {
    let stack = Stack::start().await;
    let _emitter = start_emitter(&stack).await;
    stack.cli(&["policy", "set", "--tenant", "default", "quota_files=3", "keep_files=30d", "--yes"]).await.succeeds();
    let first = stack.api.upload_with("name=first&folder=case-1&meta.case=7%26a&wait=60", "one").await;
    stack.api.upload_with("name=other&meta.case=8&wait=60", "two").await;
    stack.api.upload_with("name=last&meta.case=7%26a&wait=60", "three").await;
    let browser = Browser::open(&stack.api.url).await;
    browser.sign_in(&token(&stack, "supervisor", json!({}))).await;
    assert_eq!(browser.texts("#usage p").await, ["Files: 3 of 3", "Size: 11 B with no quota"]);
    browser.shows(".notice", "The quota is used up").await;
    browser.inspect("usage").await;

    // The search goes along from file to file.
    browser.visit("/console/queue").await;
    browser.type_into("[name=metadata]", &format!("case=7&a{ENTER}")).await;
    browser.click("#start[href*=metadata]").await;
    browser.shows("#provenance", "Kept until").await;
    browser.click("[value=accept]").await;
    browser.shows("h1", "last").await;

    stack
        .cli(&["holds", "place", "--tenant", "default", "--folder", "case-1", "--reason", "A lawsuit"])
        .await
        .succeeds();
    browser.visit(&page_of(&first)).await;
    browser.shows("#provenance", "On its folder").await;
    assert!(!browser.texts("#provenance").await[0].contains("Kept until"));
    browser.click("#provenance [href*=metadata]").await;
    browser.shows("h1", "Files").await;
    assert_eq!(browser.texts(".name").await, ["last", "first"]);

    stack.until_sql("select count(*) from chain.staged", "0").await;
    browser.visit("/console/events?type=file.accepted").await;
    browser.click("#export").await;
    let csv = String::from_utf8(browser.downloaded("events.csv").await).unwrap();
    assert!(csv.lines().count() == 2 && csv.contains(r#""file.accepted","supervisor""#), "{csv}");
}
