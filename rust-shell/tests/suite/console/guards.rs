//! What needs no browser, or headers that a browser would not let a test choose.

use lazaretto::dev::actors::Issuer;
use serde_json::json;

use super::{page_of, start_emitter, token};
use crate::support::api::Ask;
use crate::support::{Backend, Stack};
use crate::tus;

pub async fn api_only() -> (Stack, reqwest::Client) {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.serve(&["--role", "api"]).await;
    let client = reqwest::Client::builder().tls_certs_only([]).no_proxy().redirect(reqwest::redirect::Policy::none());
    (stack, client.build().unwrap())
}

#[tokio::test]
async fn only_a_good_token_of_staff_gets_a_cookie() {
    let (mut stack, client) = api_only().await;
    let link = format!("{}/console/sign-in", stack.api.url);
    let sign_in = |token: &str, next: &str| client.get(&link).query(&[("token", token), ("next", next)]);
    let good = token(&stack, "caseworker", json!({}));

    let answer = sign_in(&good, "/console/files?show=held").ask().await;
    assert_eq!((answer.status, answer.header("location")), (303, "/console/files?show=held"));
    assert!(answer.header("set-cookie").ends_with("; Path=/console; Max-Age=3600; HttpOnly; SameSite=Lax"));
    for (name, value) in [("host", "files.example.org"), ("x-forwarded-proto", "https")] {
        assert!(sign_in(&good, "").header(name, value).ask().await.header("set-cookie").ends_with("; Secure"));
    }
    for next in ["//example.org", "https://example.org/console/", "/console/../v1/files", "/console/\r\nx: y"] {
        assert_eq!(sign_in(&good, next).ask().await.header("location"), "/console");
    }
    let offered = sign_in(&good, "").header("sec-fetch-site", "cross-site").ask().await;
    assert_eq!((offered.status, offered.header("set-cookie")), (200, ""));

    let mut refused = vec![
        (token(&stack, "applicant", json!({})), 403, "needs the role caseworker"),
        (token(&stack, "supervisor", json!({"exp": 1})), 401, "has expired"),
        (token(&stack, "supervisor", json!({"aud": "nobody"})), 401, "exactly one tenant"),
        (stack.api.key.clone(), 401, "not a signed JWT"),
    ];
    // A key that another tenant trusts must not sign for this one.
    stack.issuer = Issuer::open(&stack.path("other-key.pem")).unwrap();
    stack.trusting_tenant("other").await;
    refused.push((token(&stack, "supervisor", json!({})), 401, "not signed by a key"));
    refused.push((token(&stack, "supervisor", json!({"aud": ["other", "default"]})), 401, "exactly one tenant"));
    for (token, status, saying) in refused {
        let answer = sign_in(&token, "").ask().await;
        assert_eq!((answer.status, answer.header("set-cookie")), (status, ""), "{saying}");
        assert!(answer.text().contains(saying), "{}", answer.text());
    }
    assert!(!stack.log().contains("eyJ"), "the log has a token");
}

#[tokio::test]
async fn a_proxy_signs_in_and_its_forms_are_checked_too() {
    let (stack, client) = api_only().await;
    let (site, token) = (&stack.api.url, token(&stack, "caseworker", json!({})));
    let get = |path: &str| client.get(format!("{site}{path}")).bearer_auth(&token).ask();
    let overview = get("/console").await;
    assert!(overview.text().contains("No scanner is running") && !overview.text().contains("Sign out"));
    assert!(overview.header("content-security-policy").starts_with("default-src 'none';"));
    get("/v1/files").await.refused(401, "invalid_key");

    let waiting = page_of(&stack.api.upload("waits").await);
    for (path, status) in [
        ("/console/events", 403),
        ("/console/chain", 403),
        ("/console/sign-out", 405),
        ("/console/files/7", 400),
        ("/console/files?show=some", 400),
        ("/console/files?search=%00", 422),
        (&format!("{waiting}/content"), 409),
    ] {
        let answer = get(path).await;
        assert_eq!((answer.status, answer.header("content-type")), (status, "text/html; charset=utf-8"), "{path}");
    }
    let posted = client.post(format!("{site}/console/files")).bearer_auth(&token).header("origin", site).ask().await;
    assert_eq!((posted.status, posted.header("content-type")), (405, "text/html; charset=utf-8"));
    assert!(get(&waiting).await.text().contains("refresh"));
    assert!(!get(&format!("{waiting}?still")).await.text().contains("refresh"));

    for (name, value, status) in [
        ("accept", "*/*", 403),
        ("sec-fetch-site", "same-site", 403),
        ("origin", "http://127.0.0.1:1", 403),
        ("origin", "null", 403),
        ("origin", site, 303),
        ("sec-fetch-site", "same-origin", 303),
    ] {
        let form = reqwest::multipart::Form::new().part("file", reqwest::multipart::Part::bytes(vec![7; 100_000]));
        let upload = client.post(format!("{site}/console/upload")).bearer_auth(&token).header(name, value);
        assert_eq!(upload.multipart(form).ask().await.status, status, "{name}: {value}");
    }
    assert_eq!(stack.sql("select count(*) from quarantine.files where uploaded_by = 'caseworker'").await, "2");
}

#[tokio::test]
async fn the_next_page_keeps_the_filter() {
    let (stack, client) = api_only().await;
    stack.api.upload_with("name=elsewhere", "a").await;
    for number in 0..51 {
        stack.api.upload_with(&format!("name=letter-{number}&folder=a%26b"), "a").await;
    }
    let token = token(&stack, "auditor", json!({}));
    let list = |query: &str| client.get(format!("{}/console/files?{query}", stack.api.url)).bearer_auth(&token).ask();
    let first = list("search=&folder=a%26b&show=").await.text();
    let next = first.split_once("rel=\"next\" href=\"?").unwrap().1.split_once('"').unwrap().0;
    let second = list(&next.replace("&#38;", "&")).await.text();
    assert_eq!([&first, &second].map(|page| page.matches("class=\"name\"").count()), [50, 1]);
    assert!(second.contains("letter-0") && !second.contains("Next page"));
}

#[tokio::test]
async fn asking_twice_for_a_verification_leads_to_ones_own_run() {
    let (stack, client) = api_only().await;
    let workers = (stack.spawn(&["--role", "verifier"], "verifier.log").await, start_emitter(&stack).await);
    stack.until_sql("select anchor is not null from chain.status where family = 'audit'", "t").await;
    // With the verifier gone, a run stays queued.
    drop(workers);
    let verify = |role| {
        let form = client.post(format!("{}/console/chain", stack.api.url)).form(&[("family", "audit")]);
        form.bearer_auth(token(&stack, role, json!({}))).header("sec-fetch-site", "same-origin").ask()
    };
    let (first, again) = (verify("auditor").await, verify("auditor").await);
    assert_eq!((first.status, first.header("location")), (303, again.header("location")));
    assert_eq!([verify("supervisor").await.status, verify("caseworker").await.status], [409, 403]);
}

#[tokio::test]
async fn only_a_queued_file_reloads_and_it_says_why_it_waits() {
    let (stack, client) = api_only().await;
    let token = token(&stack, "supervisor", json!({}));
    let get = |path: &str| client.get(format!("{}{path}", stack.api.url)).bearer_auth(&token).ask();
    let (queued, deleted) = (stack.api.upload("waits").await, stack.api.upload("goes").await);
    let receiving = tus::created(tus::create(&stack.api, 5).ask().await);
    assert_eq!(stack.api.delete(&deleted).await.status, 204);
    for (file, saying, waits) in [
        (queued, "waiting to be checked", true),
        (receiving, "still being uploaded", false),
        (deleted, "was deleted", false),
    ] {
        let page = get(&page_of(&file)).await.text();
        assert!(page.contains(saying), "{page}");
        assert_eq!(["refresh", "No scanner is fit"].map(|text| page.contains(text)), [waits; 2], "{saying}");
    }

    let report = r#"{"unpacker": [], "engine": "1.4.6", "definitions": "7", "definitions_at": "2001-01-01"}"#;
    stack.sql(&format!("select problem from quarantine.report_scanner('w', '{report}')")).await;
    let overview = get("/console").await.text();
    assert_eq!(
        ["No scanner is fit", "Expired", "Getting old"].map(|text| overview.contains(text)),
        [true, true, false]
    );
}

#[tokio::test]
async fn a_person_confined_to_folders_is_offered_what_works() {
    let (stack, client) = api_only().await;
    stack.sql(r#"select quarantine.set_tenant('default', '{"folders_claim": "folders"}')"#).await;
    let token = token(&stack, "supervisor", json!({}));
    let get = |path: &str| client.get(format!("{}{path}", stack.api.url)).bearer_auth(&token).ask();
    let events = get("/console/events").await;
    assert!(events.status == 200 && events.text().contains("<option selected>access"), "{}", events.text());
    assert!(!events.text().contains("/console/upload"));
    assert_eq!(get("/console/upload").await.status, 403);
}

#[tokio::test]
async fn a_refused_upload_is_explained_and_keeps_its_folder() {
    let (stack, client) = api_only().await;
    stack.policy(json!({"max_upload_bytes": 1 << 20})).await;
    let token = token(&stack, "caseworker", json!({}));
    // The first is refused once it is read, and the second for its length alone.
    for size in [(1 << 20) + 1, 3 << 20] {
        let form = reqwest::multipart::Form::new().text("folder", "case-7");
        let form = form.part("file", reqwest::multipart::Part::bytes(vec![7; size]));
        let upload = client.post(format!("{}/console/upload", stack.api.url)).bearer_auth(&token);
        let page = upload.header("sec-fetch-site", "same-origin").multipart(form).ask().await.text();
        assert!(page.contains("Choose a smaller one") && page.contains("value=\"case-7\""), "{page}");
    }
}
