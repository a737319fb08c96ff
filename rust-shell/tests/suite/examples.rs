//! Runs the manual's examples, as they stand there.

use axum::response::Html;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::json;

use crate::support::api::{Ask, outcome};
use crate::support::browser::Browser;
use crate::support::dev::Dev;
use crate::support::manual::{Page, read, root, shell};
use crate::support::{Backend, Ran, Stack, eicar, lazaretto};

/// Pages whose every `sh` block runs against one `lazaretto dev`, in this order, each page in a shell of its own.
pub const ON_THE_DEVELOPMENT_STACK: [&str; 15] = [
    "docs/tutorial/first-files.md",
    "docs/tutorial/first-audit.md",
    "README.md",
    "docs/how-to/integrate.md",
    "docs/how-to/follow-events.md",
    "docs/how-to/log-events.md",
    "docs/how-to/access.md",
    "docs/how-to/tenants.md",
    "docs/how-to/audit.md",
    "docs/how-to/receipts.md",
    "docs/how-to/erase.md",
    "docs/how-to/retention.md",
    "docs/how-to/psql.md",
    "docs/clean.md",
    "docs/reference/policy.md",
];

/// What the pages tell their readers to expect.
const PRINTED: [(&str, &[&str]); 6] = [
    ("first-files.md", &["Please find my application", "infected", "file_blocked", "encrypted", "The same bytes"]),
    ("first-audit.md", &["scanned as clean", "PASSED", "FAILED", "wrong_hash", "breached"]),
    ("integrate.md", &["case-7/letter.txt\t", "true\ntrue\n"]),
    ("receipts.md", &["The receipt PASSED", "export of the family files PASSED"]),
    ("erase.md", &["dry run", "1 events are erased"]),
    ("log-events.md", &["invoice.approved"]),
];

#[tokio::test]
async fn the_shell_examples_work_in_order() {
    // It stands in for the reader's checkout, after `make dev`.
    let folder = tempfile::tempdir().unwrap();
    let place = |name: &str| folder.path().join(name);
    std::fs::create_dir_all(place("target/debug")).unwrap();
    std::os::unix::fs::symlink(lazaretto().get_program(), place("target/debug/lazaretto")).unwrap();
    std::os::unix::fs::symlink(root().join("sql"), place("sql")).unwrap();
    for file in ["README.md", "LICENSE"] {
        std::fs::write(place(file), read(file)).unwrap();
    }
    let dev = Dev::start(lazaretto(), &place(".lazaretto"), &["--test-signatures"]).await;

    for path in ON_THE_DEVELOPMENT_STACK {
        let code = Page::open(path).code("sh");
        assert!(!code.is_empty(), "{path} has no block to run");
        let mut shell = shell(&code, folder.path());
        if !code.contains("dev.env") {
            shell.envs(&dev.env);
        }
        let ran = Ran::within(300, shell).await;
        println!("{path}\n{}{}", ran.out, ran.err);
        assert_eq!(ran.code, 0, "{path}");
        for text in PRINTED.iter().filter(|(name, _)| path.ends_with(name)).flat_map(|(_, texts)| *texts) {
            assert!(ran.out.contains(text), "{path} did not print `{text}`");
        }
    }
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
    let page = Page::open("docs/how-to/integrate.md").code("html");
    let application = Router::new().route("/", get(Html(page))).route("/ticket", post(mint));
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
