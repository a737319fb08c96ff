//! Sessions, and signing in at a real OpenID Connect provider.

use serde_json::json;

use super::guards::api_only;
use super::{page_of, token};
use crate::support::Stack;
use crate::support::api::Ask;
use crate::support::browser::{Browser, ENTER};
use crate::support::glewlwyd::Glewlwyd;

#[tokio::test]
async fn two_tenants_share_a_provider_and_keep_their_own_staff() {
    let (stack, client) = api_only().await;
    let provider = Glewlwyd::start(&stack, &["housing", "benefits"]).await;
    for tenant in ["housing", "benefits"] {
        stack.cli(&["tenants", "create", tenant]).await.succeeds();
        provider.serve(&stack, tenant).await;
    }
    provider.add_person("hana", "Hana Novak", "caseworker", "housing").await;
    let browser = Browser::open(&stack.api.url).await;
    browser.visit("/console/files?search=rent").await;
    browser.inspect("organisation").await;
    browser.type_into("[name=tenant]", &format!("nowhere{ENTER}")).await;
    browser.shows("[role=alert]", "No organisation of that name").await;

    browser.visit("/console/files?search=rent").await;
    browser.type_into("[name=tenant]", &format!("Housing{ENTER}")).await;
    provider.log_in(&browser, "hana").await;
    browser.shows(".person", "Hana Novak").await;
    assert_eq!(browser.texts(".person small").await, ["housing"]);
    assert_eq!(browser.evaluate("location.search").await, "?search=rent");
    browser.visit("/console/sign-in?tenant=benefits").await;
    provider.go_on(&browser).await;
    browser.shows("[role=alert]", "does not belong to benefits").await;
    assert_eq!(stack.sql("select string_agg(tenant, ' ') from quarantine.sessions").await, "housing");

    let get = |path: &str| client.get(format!("{}/console/sign-in{path}", stack.api.url));
    let offered = get("?tenant=housing").header("sec-fetch-site", "cross-site").ask().await;
    assert_eq!((offered.status, offered.header("set-cookie")), (200, ""));
    let begun = get("?tenant=housing").ask().await;
    let cookie = begun.header("set-cookie").split(';').next().unwrap();
    let state = cookie.strip_prefix("lazaretto_sign_in_").unwrap().split_once('=').unwrap().0;
    for (query, saying) in [
        ("state=other&code=1".to_owned(), "began in another browser"),
        (format!("state={state}&error=access_denied"), "access_denied"),
        (format!("state={state}&code=mistyped"), "did not sign you in"),
    ] {
        let answer = get(&format!("/housing?{query}")).header("cookie", cookie).ask().await;
        assert!(answer.text().contains(saying), "{}", answer.text());
        assert_eq!((answer.status, answer.header("set-cookie")), (401, ""));
    }

    drop(provider.process);
    let down = get("?tenant=housing").ask().await;
    assert!(down.status == 503 && down.text().contains("identity provider is unavailable"), "{down:?}");
    browser.visit("/console").await;
    browser.shows("h1", "Overview").await;
}

#[tokio::test]
async fn signing_out_ends_a_session_that_came_from_a_token() {
    let (stack, client) = api_only().await;
    let (site, token) = (&stack.api.url, token(&stack, "caseworker", json!({"name": "Cy Young"})));
    let signed_in = client.get(format!("{site}/console/sign-in?token={token}")).ask().await;
    let cookie = signed_in.header("set-cookie").split(';').next().unwrap();
    let overview = |cookie: &str| client.get(format!("{site}/console")).header("cookie", cookie).ask();
    assert!(overview(cookie).await.text().contains("Cy Young"));
    assert_eq!(overview(&format!("lazaretto_console={token}")).await.status, 401);

    let post = |path: &str| client.post(format!("{site}{path}")).header("cookie", cookie).header("origin", site);
    assert_eq!(post("/console/sign-out").ask().await.status, 303);
    assert_eq!(overview(cookie).await.status, 401);

    // An upload keeps its folder, and no page is sent back with a password in it.
    let form = reqwest::multipart::Form::new().text("folder", "case 7").text("file", "a letter");
    let upload = post("/console/upload").multipart(form).ask().await.text();
    assert!(upload.contains("value=\"/console/upload?folder=case%207\""), "{upload}");
    let again = client.get(format!("{site}/console/upload?folder=case%207")).bearer_auth(&token).ask().await;
    assert!(again.text().contains("value=\"case 7\""));
    let unlock = post(&page_of(&stack.api.upload("a").await)).form(&[("password", "hunter2")]).ask().await;
    assert!(unlock.status == 401 && !unlock.text().contains("hunter2"));
}

#[tokio::test]
async fn a_session_that_ends_in_mid_form_loses_no_typing() {
    let stack = Stack::start().await;
    let (file, browser) = (stack.api.scanned("a letter").await, Browser::open(&stack.api.url).await);
    let token = token(&stack, "caseworker", json!({}));
    browser.sign_in(&token).await;
    browser.visit(&page_of(&file)).await;
    let reason = "Page 2 is <missing>,\nand \"3\" too";
    browser.type_into("[name=reason]", reason).await;
    stack.sql("update quarantine.sessions set expires_at = now()").await;
    browser.click("[value=reject]").await;
    browser.shows("h1", "Your session has ended").await;
    browser.inspect("unsent").await;
    // Too soon: it comes back once more.
    browser.click("main button").await;
    browser.shows("h1", "Your session has ended").await;
    assert_eq!(stack.api.show(&file).await, file);

    browser.click("main a").await;
    let sign_in = async || {
        browser.type_into("[name=token]", &format!("{token}{ENTER}")).await;
        browser.shows("h1", "You are signed in").await;
    };
    browser.in_other_tab(sign_in).await;
    browser.click("main button").await;
    browser.shows("#verdict", "Rejected").await;
    assert_eq!(stack.api.show(&file).await["review_reason"], reason);
}
