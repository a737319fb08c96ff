//! Working through the queues.

use serde_json::{Value, json};

use super::{page_of, start_emitter, token};
use crate::support::api::{Api, Ask, id, path};
use crate::support::browser::{Browser, ENTER, TAB};
use crate::support::glewlwyd::Glewlwyd;
use crate::support::{Stack, encrypted, eventually};

/// One grey pixel.
const PHOTO: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\x80\x80\x80\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";

fn pdf() -> String {
    let lines = "BT /F 26 Tf 60 770 Td (Payslip, December) Tj /F 14 Tf 30 TL (Harbour Bakery) ' () ' \
        (Employee: J. Okafor) ' (Hours worked: 152) ' (Gross pay: 2,432.00) ' (Net pay: 1,986.40) ' ET";
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        &format!("<</Length {}>>stream\n{lines}\nendstream", lines.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ];
    let (mut pdf, mut table) = ("%PDF-1.4\n".to_owned(), "xref\n0 6\n0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", pdf.len());
        pdf += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{pdf}{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", pdf.len())
}

/// Uploads them in order, and waits for their verdicts.
async fn upload_all(api: &Api, files: &[(String, Vec<u8>)]) -> Vec<Value> {
    let mut uploaded = Vec::new();
    for (name, bytes) in files {
        uploaded.push(api.upload_with(&format!("name={name}&folder=case-1042"), bytes).await);
    }
    futures::future::join_all(uploaded.iter().map(|file| api.settled(file))).await
}

fn letters(count: usize) -> Vec<(String, Vec<u8>)> {
    (0..count).map(|number| (format!("letter-{number:02}.txt"), format!("Letter {number}").into())).collect()
}

#[tokio::test]
async fn a_days_work_by_keyboard_and_without_scripts() {
    let stack = Stack::start().await;
    let _emitter = start_emitter(&stack).await;
    let provider = Glewlwyd::start(&stack, &["default"]).await;
    provider.serve(&stack, "default").await;
    provider.add_person("sue", "Sue Adeyemi", "supervisor", "default").await;
    let mut documents = letters(50);
    documents[1] = ("payslip-december.pdf".into(), pdf().into());
    documents[2] = ("photo.gif".into(), PHOTO.into());
    documents[3] = ("page.pdf".into(), "<!doctype html><html><body>A web page</body></html>".into());
    let files = upload_all(&stack.api, &documents).await;
    let held =
        upload_all(&stack.api, &["statement.zip", "unknown.zip"].map(|name| (name.into(), encrypted(name)))).await;

    let browser = Browser::open(&stack.api.url).await;
    let inspect = async |name| {
        browser.inspect(name).await;
        browser.allow_scripts(false).await;
    };
    browser.visit("/console").await;
    // The provider's own pages need scripts.
    browser.inspect("sign-in").await;
    browser.tab_to("#provider button", ENTER).await;
    provider.log_in(&browser, "sue").await;
    browser.shows(".person", "Sue Adeyemi").await;
    inspect("overview").await;
    browser.tab_to(".tiles a", ENTER).await;
    browser.shows(".tabs", "To review 50").await;
    inspect("queue").await;

    let pages = async || {
        let metrics = stack.api.get("/metrics").ask().await.text();
        let is_page = |line: &&str| line.contains("route=\"/console") && line.contains("status=\"200\"");
        let is_part = |line: &&str| ["/content", ".css", ".svg"].iter().any(|part| line.contains(part));
        let lines = metrics.lines().filter(is_page).filter(|line| !is_part(line));
        lines.map(|line| line.rsplit_once(' ').unwrap().1.parse::<u32>().unwrap()).sum::<u32>()
    };
    let before = pages().await;
    browser.tab_to("#start", ENTER).await;
    for (number, (name, _)) in documents.iter().enumerate() {
        browser.shows("h1", name).await;
        if number == 1 || number == 2 {
            let was_shown = async || stack.story(&files[number]).await.ends_with("downloaded");
            eventually("the showing is recorded", was_shown).await;
            // The frame holds only Chromium's empty wrapper. The PDF is in its viewer, which has another origin.
            let frame = "(page => page.contentType + page.body?.innerHTML.trim())(frames[0].document)";
            let (check, expected) = match number {
                1 => (frame, json!("application/pdf")),
                _ => ("document.querySelector('#shown img').naturalWidth", json!(1)),
            };
            eventually(check, async || browser.evaluate(check).await == expected).await;
            inspect(name).await;
        }
        if number == 3 {
            assert_eq!(browser.texts("#shown").await, [""; 0], "only its name is that of a PDF");
            browser.tab_to("[name=reason]", &format!("Not signed{TAB}{ENTER}")).await;
        } else {
            browser.tab_to("[value=accept]", ENTER).await;
        }
    }
    browser.shows("main", "Nothing is waiting").await;
    assert_eq!(pages().await - before, 51, "a page for each file, and the empty queue");
    let reviews = "select string_agg(review_status || ' ' || count, ', ' order by review_status)
        from (select review_status, count(*) from quarantine.files where viewable group by 1) as counted";
    assert_eq!(stack.sql(reviews).await, "accepted 49, rejected 1");
    let rejected = stack.api.show(&files[3]).await;
    assert!(rejected["review_reason"] == "Not signed" && rejected["message"].as_str().unwrap().contains("rejected"));

    browser.tab_to(".tabs [href$=to_decide]", ENTER).await;
    browser.shows("td", "statement.zip").await;
    browser.tab_to("#start", ENTER).await;
    browser.shows("#contents", "member").await;
    inspect("held").await;
    browser.tab_to("[name=password]", &format!("guess{ENTER}")).await;
    browser.shows("#verdict", "The password is wrong").await;
    browser.tab_to("[name=password]", &format!("secret{ENTER}")).await;
    browser.shows("#verdict", "no malware was found").await;
    browser.shows("#provenance", "Scanned with its password").await;
    browser.tab_to("#queue .button", ENTER).await;
    browser.shows("h1", "unknown.zip").await;
    browser.tab_to("#refuse textarea", &format!("Nobody asked for it{TAB}{ENTER}")).await;
    browser.shows("#done", "Refused: unknown.zip").await;
    browser.tab_to("#done a", ENTER).await;
    browser.shows("#history", "by Sue Adeyemi").await;
    inspect("refused").await;
    let sub = stack.sql("select claims ->> 'sub' from quarantine.sessions").await;
    let event = stack.events(&held[1]).await.pop().unwrap();
    assert!(event["type"] == "file.refused" && event["actor"] == sub && !sub.contains("Sue"), "{event}");
    for page in ["files", "upload", "events", "chain"] {
        browser.visit(&format!("/console/{page}")).await;
        inspect(page).await;
    }

    let cookie = format!("lazaretto_console={}", browser.cookie().await);
    let client = reqwest::Client::builder().tls_certs_only([]).no_proxy().build().unwrap();
    let with_a_copy = || client.get(format!("{}/console", stack.api.url)).header("cookie", &cookie).ask();
    assert_eq!(with_a_copy().await.status, 200);
    browser.tab_to(".person button", ENTER).await;
    browser.shows("h1", "Sign in").await;
    assert_eq!(with_a_copy().await.status, 401);
    // The provider is told not to let the next person in on its old session.
    browser.tab_to("#provider button", ENTER).await;
    eventually("it asks again", async || browser.evaluate("location.search.includes('prompt=login')").await == true)
        .await;
}

#[tokio::test]
async fn several_are_decided_at_once_and_no_colleague_is_overwritten() {
    let stack = Stack::start().await;
    let (files, colleague) = (upload_all(&stack.api, &letters(6)).await, stack.api_as("caseworker"));
    let held = stack.api.scanned(encrypted("statement")).await;
    let browser = Browser::open(&stack.api.url).await;
    browser.sign_in(&token(&stack, "supervisor", json!({}))).await;
    let tick = async |file| browser.tab_to(&format!("[name='{}']", id(file)), " ").await;

    browser.visit("/console/queue").await;
    for file in &files[..3] {
        tick(file).await;
    }
    browser.press(ENTER).await;
    browser.shows("[role=alert]", "and then choose a decision").await;
    colleague.decide(&files[1], "/accept").await.json(200);
    browser.type_into("[name=reason]", "Wrong year").await;
    browser.click("[value=reject]").await;
    browser.shows("[role=alert]", "Decided: 2 of 3").await;
    assert_eq!(browser.texts(".name").await, ["letter-03.txt", "letter-04.txt", "letter-05.txt"]);
    tick(&files[3]).await;
    browser.click("[value=reject]").await;
    browser.shows("#done", "Files decided: 1").await;

    browser.click("#start").await;
    browser.type_into("[name=reason]", "Blurred").await;
    colleague.post(&path(&files[4], "/reject")).json(&json!({"reason": "Torn"})).ask().await.json(200);
    browser.click("[value=reject]").await;
    browser.shows("[role=alert]", "The file changed meanwhile").await;
    browser.shows("#left-over", "Blurred").await;
    let reviews = "select string_agg(coalesce(review_reason, review_status), ', ' order by id) from quarantine.files";
    assert_eq!(stack.sql(reviews).await, "Wrong year, accepted, Wrong year, Wrong year, Torn, unreviewed, unreviewed");

    browser.visit("/console/queue?queue=to_decide").await;
    tick(&held).await;
    browser.type_into("[name=reason]", "It looks fine to me").await;
    browser.evaluate("document.querySelector('[value=refuse]').value = 'override'").await;
    browser.click("[value=override]").await;
    browser.shows("[role=alert]", "can be accepted, rejected or refused").await;
    browser.visit("/console/queue?queue=to_decide").await;
    tick(&held).await;
    browser.type_into("[name=reason]", &format!("Not asked for{TAB}{ENTER}")).await;
    browser.shows("main", "Nothing is waiting").await;
    browser.visit(&page_of(&held)).await;
    browser.shows("#provenance", "Not asked for").await;
}
