//! Runs the examples in `docs/how-to/integrate.md`, as they stand there.

use axum::response::Html;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::json;

use crate::support::api::{Ask, outcome};
use crate::support::browser::Browser;
use crate::support::{Backend, Ran, Stack, eicar};

fn examples(language: &str) -> Vec<&'static str> {
    let page = include_str!("../../../docs/how-to/integrate.md");
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)).collect()
}

#[tokio::test]
async fn the_shell_examples_work_in_order() {
    let stack = Stack::start().await;
    let lazaretto = stack.command(&[]);
    let binaries = std::path::Path::new(lazaretto.get_program()).parent().unwrap().display();
    let mut bash = std::process::Command::new("bash");
    bash.args(["-euo", "pipefail", "-c", &examples("sh\n").concat()]).current_dir(stack.path(""));
    bash.envs(lazaretto.get_envs().filter_map(|(name, value)| Some((name, value?))));
    bash.env("LAZARETTO_DEV_CASEWORKER", stack.issuer.token("default", "caseworker").unwrap());
    bash.env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap()));

    let printed = Ran::from(bash).await.succeeds().out;
    assert!(printed.contains("case-7/letter.txt\t") && printed.matches("true\n").count() == 3, "{printed}");
}

#[tokio::test]
async fn a_browser_uploads_with_a_ticket_from_another_origin() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.set("CORS_ORIGINS", format!("http://localhost:{port}"));
    let stack = stack.running().await;

    let api = stack.api.clone();
    let mint = async move || {
        let mut ticket = api.post("/v1/upload-tickets").json(&json!({"folder": "case-1"})).ask().await.json(201);
        ticket["api"] = api.url.into();
        Json(ticket)
    };
    let application = Router::new().route("/", get(Html(examples("html\n")[0]))).route("/ticket", post(mint));
    tokio::spawn(axum::serve(listener, application).into_future());

    let browser = Browser::open(&format!("http://localhost:{port}")).await;
    for (name, bytes, told) in [
        ("résumé.txt", b"some text".to_vec(), "no malware was found"),
        ("invoice.com", eicar(), "Malware was found"),
        ("empty.txt", vec![], "The file is empty"),
    ] {
        browser.visit("/").await;
        browser.choose_file(name, &bytes).await;
        browser.shows("output", told).await;
    }
    let files = stack.api.get("/v1/files?folder=case-1").ask().await.json(200);
    assert_eq!((outcome(&files["items"][1]), &files["items"][1]["name"]), ("clean".into(), &json!("résumé.txt")));

    let reach = format!("fetch('{}/v1/files').then(() => 'let in', () => 'kept out')", stack.api.url);
    assert_eq!(browser.evaluate(&reach).await, "let in");
    browser.go(&format!("http://127.0.0.1:{port}/")).await;
    assert_eq!(browser.evaluate(&reach).await, "kept out");
}
