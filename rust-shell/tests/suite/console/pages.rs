//! What people see and do in a browser.

use serde_json::json;

use super::{page_of, start_emitter, token};
use crate::support::api::{Ask, id};
use crate::support::browser::Browser;
use crate::support::{Backend, Stack, eicar, encrypted, eventually, noise};

const ACTIONS: &str = "main :is(button, .button)";

async fn browser_of(stack: &Stack, role: &str) -> Browser {
    let browser = Browser::open(&stack.api.url).await;
    browser.sign_in(&token(stack, role, json!({}))).await;
    browser
}

#[tokio::test]
async fn an_upload_gets_its_verdict_and_is_downloaded() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.serve(&[]).await;
    let browser = browser_of(&stack, "caseworker").await;
    browser.shows(".badge", "Unfit").await;
    browser.visit("/console/files").await;
    browser.shows("main", "No files yet").await;

    browser.click("main .button").await;
    browser.choose_file("empty.txt", b"").await;
    browser.type_into("[name=folder]", "case-1042").await;
    browser.click("main button").await;
    browser.shows("[role=alert]", "The file is empty").await;
    let bytes = noise(1, 200_000);
    browser.choose_file("payslip.bin", &bytes).await;
    browser.click("main button").await;
    browser.shows("#verdict", "Waiting for scan").await;

    // The page finds out by itself.
    stack.start_clamd().await;
    browser.shows("#verdict", "no malware was found").await;
    browser.shows("#provenance", "case-1042").await;
    assert_eq!(browser.texts(ACTIONS).await, ["Download", "Accept", "Reject"]);
    assert_eq!(browser.texts("#history .badge").await, ["Not yet anchored"; 2]);
    browser.click("a[href$=content]").await;
    assert_eq!(browser.downloaded("payslip.bin").await, bytes);

    let _emitter = start_emitter(&stack).await;
    let page = browser.evaluate("location.href").await;
    eventually("each entry is marked as anchored", async || {
        browser.go(page.as_str().unwrap()).await;
        browser.texts("#history .badge").await == ["Anchored"; 3]
    })
    .await;
    assert_eq!(browser.texts("#history strong").await, ["Uploaded", "Scan completed", "Downloaded"]);
    browser.type_into("[name=reason]", "It is last year's").await;
    browser.click("[value=reject]").await;
    browser.shows("#review-reason", "It is last year's").await;

    browser.visit("/console/upload").await;
    browser.choose_file("invoice.exe", &eicar()).await;
    browser.click("main button").await;
    browser.shows("#verdict", "Malware was found").await;
    assert_eq!(browser.texts(ACTIONS).await, [""; 0]);
    assert!(!stack.log().contains("payslip") && !stack.log().contains("eyJ"), "the log has a name or a token");
}

#[tokio::test]
async fn a_supervisor_overrides_and_a_caseworker_cannot() {
    let stack = Stack::start().await;
    let file = stack.api.scanned(encrypted("statement")).await;
    stack.api.scanned("newer, and clean").await;
    let browser = browser_of(&stack, "caseworker").await;
    let bars = "[...document.querySelectorAll('.chart title')].map(title => title.textContent).sort()";
    assert_eq!(browser.evaluate(bars).await, json!(["Clean: 1", "Not fully scanned: 1"]));
    browser.visit("/console/files").await;
    assert_eq!(browser.texts("td .badge").await, ["Not fully scanned", "Clean"]);
    browser.click("td a").await;
    browser.shows("#verdict", "password-protected").await;
    assert_eq!(browser.texts(ACTIONS).await, ["Unlock and scan"]);

    // The supervisor's own form, sent with a caseworker's cookie.
    let (supervisor, caseworker) = (token(&stack, "supervisor", json!({})), token(&stack, "caseworker", json!({})));
    for decision in ["override", "rescan"] {
        browser.sign_in(&supervisor).await;
        browser.visit(&page_of(&file)).await;
        browser.open_tab().await;
        browser.in_other_tab(async || browser.sign_in(&caseworker).await).await;
        browser.type_into("[name=reason]", "It looks fine to me").await;
        browser.click(&format!("[value={decision}]")).await;
        browser.shows("[role=alert]", "This needs the role supervisor").await;
        assert_eq!(browser.status().await, 403);
    }
    assert_eq!(stack.api.show(&file).await, file);

    browser.sign_in(&supervisor).await;
    browser.visit(&page_of(&file)).await;
    browser.type_into("[name=reason]", "Opened").await;
    browser.click("[value=override]").await;
    browser.shows("[role=alert]", "needs 8 to 500").await;
    // What was typed is still there, and Tab then Enter sends it.
    browser.type_into("[name=reason]", " with the sender's password\u{e004}\u{e007}").await;
    browser.shows("#verdict", "A supervisor released it").await;
    let released = stack.api.show(&file).await["override"].take();
    assert_eq!([&released["by"], &released["reason"]], ["supervisor", "Opened with the sender's password"]);

    browser.click("[value=accept]").await;
    browser.shows("#verdict", "Accepted").await;
    browser.click("[value=rescan]").await;
    browser.shows("#flagged", "Review this file again").await;
    browser.visit("/console").await;
    browser.click("[href$=flagged]").await;
    browser.shows("td", "Review again").await;
    assert_eq!(browser.texts("tbody tr").await.len(), 1);
    stack.api.settled(&file).await;
    browser.click("td a").await;
    browser.click("[value=mark_reviewed]").await;
    browser.shows("#history", "Marked as reviewed").await;
    assert_eq!(browser.texts("#flagged").await, [""; 0]);
}

#[tokio::test]
async fn a_tampered_chain_shows_the_breach() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.serve(&[]).await;
    let _emitter = start_emitter(&stack).await;
    let file = stack.api.upload("evidence").await;
    let browser = browser_of(&stack, "auditor").await;
    stack.until_sql("select bool_and(status = 'healthy') from chain.status", "t").await;
    let verify = async |outcome| {
        browser.visit("/console/chain").await;
        browser.click("button[value=files]").await;
        browser.shows("#verdict .badge", outcome).await;
    };
    verify("Passed").await;
    assert_eq!(browser.texts(".breach").await, [""; 0]);

    let tamper = format!("update chain.events set submitter = 'nobody' where resource = 'file/{}'", id(&file));
    stack.sql(&format!("begin; set local session_replication_role = replica; {tamper}; commit")).await;
    verify("Failed").await;
    browser.click(".breach a").await;
    browser.shows("#family-files", "Wrong hash").await;
    assert_eq!(browser.texts("h2 .badge").await[0], "Breached");
    browser.visit(&page_of(&file)).await;
    assert_eq!(browser.texts("#history .badge").await, ["In doubt"]);

    browser.sign_in(&token(&stack, "caseworker", json!({}))).await;
    for page in ["/console", "/console/files", &page_of(&file), "/console/upload", "/console/nowhere"] {
        browser.visit(page).await;
        browser.shows(".breach[role=alert]", "The record of files is not what was written").await;
    }
}

#[tokio::test]
async fn markup_stays_text_and_every_page_fits_a_phone() {
    // A name may hold no slash.
    let markup = |place: &str| format!("\"'><img id=injected src=x onerror=alert(1)><b>&amp;{place}{}", "w".repeat(60));
    let [name, folder, actor, resource] = ["name", "folder", "actor", "resource"].map(markup);
    let reason = format!("</textarea></pre>{}", markup("reason"));
    let stack = Stack::start().await;
    let _emitter = start_emitter(&stack).await;
    let event = json!({"type": "note.added", "actor": actor, "resource": resource, "data": {"note": reason}});
    stack.api.post("/v1/chain/audit/events").json(&event).ask().await.json(202);
    let upload = stack.api.post("/v1/files?wait=60").query(&[("name", &name), ("folder", &folder)]);
    let file = upload.body(encrypted("statement")).ask().await.json(201);

    let browser = Browser::open(&stack.api.url).await;
    browser.resize(360).await;
    browser.sign_in(&token(&stack, "supervisor", json!({"sub": actor}))).await;
    let shows_as_text = async |selector, text: &str| {
        browser.shows(selector, text).await;
        assert_eq!(browser.texts("#injected").await, [""; 0]);
        assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth").await, true, "{selector}");
    };
    shows_as_text(".person", &actor).await;
    browser.visit("/console/files").await;
    shows_as_text("td", &name).await;
    browser.click("[href^='?folder']").await;
    browser.type_into("[name=search]", &format!("{name}\u{e007}")).await;
    eventually("it is searched", async || browser.evaluate("location.search.includes('search=')").await == true).await;
    shows_as_text("td", &folder).await;
    assert_eq!(browser.evaluate("document.querySelector('[name=search]').value").await, name);

    browser.click("td a").await;
    shows_as_text("h1", &name).await;
    // A change from elsewhere has the form refused, and sent back with its reason in it.
    stack.api.settled(&stack.api.decide(&file, "/rescan").await.json(200)).await;
    browser.type_into("[name=reason]", &reason).await;
    browser.click("[value=override]").await;
    shows_as_text("[role=alert]", "The file changed meanwhile").await;
    browser.click("[value=override]").await;
    shows_as_text("#provenance", &reason).await;
    shows_as_text("#history", &actor).await;

    stack.until_sql("select count(*) from chain.staged", "0").await;
    let day = |offset| (chrono::Utc::now() + chrono::TimeDelta::days(offset)).format("%Y-%m-%dT%H:%M");
    browser.visit(&format!("/console/events?family=audit&since={}", day(1))).await;
    browser.shows("main", "No event matches").await;
    browser.visit(&format!("/console/events?family=audit&type=note.added&since={}&until={}", day(-1), day(1))).await;
    browser.click("summary").await;
    shows_as_text("td", &resource).await;
    shows_as_text("td", &actor).await;
    shows_as_text("pre", "</textarea></pre>").await;
    assert_eq!(browser.evaluate("getComputedStyle(document.querySelector('thead')).clipPath").await, "inset(50%)");
    browser.visit("/console/chain").await;
    shows_as_text("h1", "Audit chain").await;
    let cut = "[...document.querySelectorAll('.scrolls')].map(box => box.scrollWidth > box.clientWidth)";
    assert_eq!(browser.evaluate(cut).await, json!([false, false, false]));
}

#[tokio::test]
async fn another_tenants_file_is_not_found() {
    let stack = Stack::start().await;
    stack.trusting_tenant("other").await;
    let file = stack.api.upload_with("name=ours.txt&folder=case-1&wait=60", "ours").await;
    let browser = browser_of(&stack, "supervisor").await;
    browser.visit(&page_of(&file)).await;
    browser.shows("h1", "ours.txt").await;

    stack.sql(r#"select quarantine.set_tenant('default', '{"folders_claim": "folders"}')"#).await;
    for stranger in [json!({"aud": "other"}), json!({"folders": ["case-2"]})] {
        browser.sign_in(&token(&stack, "supervisor", stranger)).await;
        browser.shows("main", "No upload of the last 14 days").await;
        for page in [page_of(&file), page_of(&file) + "/content"] {
            browser.visit(&page).await;
            assert_eq!((browser.status().await, browser.texts("h1").await), (404.into(), vec!["Not found".into()]));
            browser.shows("[role=alert]", "not one that you may see").await;
        }
        browser.visit(&format!("/console/files?search={}", id(&file))).await;
        browser.shows("main", "No file matches").await;
    }
}

#[tokio::test]
async fn another_site_can_offer_a_sign_in_and_send_no_other_form() {
    let stack = Stack::start().await;
    let file = stack.api.scanned("a letter").await;
    let browser = Browser::open(&stack.api.url).await;
    let from_elsewhere = async |path: &str, fields: &str| {
        let form = format!("<form method=post action='{}{path}'>{fields}<button>Send</button></form>", stack.api.url);
        browser.go(&format!("data:text/html,{form}")).await;
        browser.click("button").await;
    };
    let token = token(&stack, "caseworker", json!({}));
    from_elsewhere(
        "/console/sign-in",
        &format!("<input name=token value={token}><input name=next value={}>", page_of(&file)),
    )
    .await;
    browser.shows("main", "You are about to work as caseworker").await;
    browser.click("main button").await;
    browser.shows("#verdict", "Clean").await;
    assert_eq!(browser.evaluate("document.cookie").await, "");

    from_elsewhere(&page_of(&file), "<input name=decision value=accept><input name=revision value=2>").await;
    browser.shows("[role=alert]", "not sent from a page of the console").await;
    assert_eq!(stack.api.show(&file).await, file);

    browser.visit("/console").await;
    browser.click(".person button").await;
    browser.shows("h1", "Sign in").await;
    browser.visit(&page_of(&file)).await;
    assert_eq!(browser.status().await, 401);
}
