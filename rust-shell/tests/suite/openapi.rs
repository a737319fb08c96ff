//! The OpenAPI document is true, and its page needs nothing from elsewhere.

use crate::support::api::{Ask, id};
use crate::support::{Ran, Stack, eicar, encrypted, python_tool};
use crate::tus;

#[tokio::test]
async fn schemathesis_finds_no_500_and_no_answer_outside_the_schema() {
    let stack = Stack::start().await;
    let (api, actor) = (&stack.api, stack.issuer.token("default", "supervisor").unwrap());
    let upload = tus::created(tus::create(&stack.api_as("supervisor"), 1000).ask().await);
    let files = [api.scanned("some text").await, api.scanned(eicar()).await, api.scanned(encrypted("x")).await, upload];
    // Left to itself it would hardly ever name a file or a family that exists, and it would spend its time waiting.
    let ids: Vec<&str> = files.iter().map(id).collect();
    let settings = format!(
        "[dictionaries.ids]\nvalues = {ids:?}\n[dictionaries.families]\nvalues = ['audit', 'files', 'access']\n\
         [parameters]\nwait = 0\nid = {{ dictionary = 'ids', probability = 0.8 }}\n\
         family = {{ dictionary = 'families', probability = 0.8 }}\n"
    );
    std::fs::write(stack.path("schemathesis.toml"), settings).unwrap();

    let mut command = python_tool("schemathesis");
    command.current_dir(stack.path("")).args([
        "run",
        &format!("{}/openapi.json", api.url),
        "--seed",
        "1",
        "--no-color",
    ]);
    command.args(["-H", &format!("Authorization: Bearer {}", api.key), "-H", &format!("Lazaretto-Actor: {actor}")]);
    command.args(["--max-examples", "25", "--phases", "examples,coverage,fuzzing", "--suppress-health-check", "all"]);
    command.env("SCHEMATHESIS_HOOKS", concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/suite/openapi/hooks.py"));
    // A 503 is an answer of ours. The document leaves 500 out, so the check of statuses finds any.
    command.args(["--checks", "status_code_conformance,content_type_conformance,response_schema_conformance"]);
    let ran = Ran::within(600, command).await;
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
    assert!(!stack.log().contains(r#""status":500"#));
    assert!(stack.log().contains(r#""route":"/v1/files/{id}/content","status":200"#), "it reached real files");
}

#[tokio::test]
async fn the_reference_page_is_served_whole_and_completions_are_printed() {
    let mut stack = Stack::prepare(crate::support::Backend::Folder).await;
    stack.serve(&["--role", "api"]).await;
    let page = stack.api.get("/docs").ask().await.text();
    let assets: Vec<&str> =
        page.split(['"', '\'']).filter(|text| text.ends_with(".js") || text.ends_with(".css")).collect();
    assert!(assets.len() > 1 && !page.contains("//"), "{page}");
    for asset in assets {
        assert_eq!(stack.api.get(&format!("/docs/{asset}")).ask().await.status, 200, "{asset}");
    }
    assert!(stack.cli(&["completions", "bash"]).await.succeeds().out.contains("clamd-config"));
}
