//! Uploading, showing and listing.

use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};

use crate::support::api::{Ask, id, outcome, path};
use crate::support::{Backend, MIB, Stack, eicar, noise, sha256, zipped};

crate::on_both_stores!(a_clean_file_comes_back_byte_for_byte, eicar_is_held_also_inside_a_zip);

async fn a_clean_file_comes_back_byte_for_byte(backend: Backend) {
    let stack = Stack::prepare(backend).await.with_limit("12MiB").await.running().await;
    for size in [1, 4096, MIB - 1, MIB, MIB + 1, 12 * MIB] {
        let bytes = noise(size as u64, size);
        let file = stack.api.upload_with(&format!("size={size}&sha256={}&wait=60", sha256(&bytes)), &bytes).await;
        assert_eq!((outcome(&file), &file["size_bytes"], &file["revision"]), ("clean".into(), &json!(size), &json!(2)));
        assert_eq!((&file["scan"]["backend"], &file["scan"]["definitions"]), (&json!("clamd"), &json!("1")));
        assert!(stack.api.content(&file).await.body == bytes, "{size} bytes came back changed");
        assert_eq!(stack.story(&file).await, "uploaded scan_completed downloaded");
    }
}

async fn eicar_is_held_also_inside_a_zip(backend: Backend) {
    let stack = Stack::prepare(backend).await.running().await;
    for bytes in [eicar(), zipped(&eicar())] {
        let file = stack.api.scanned(bytes).await;
        assert_eq!(outcome(&file), "infected malware_detected");
        stack.api.content(&file).await.refused(409, "file_blocked");
        assert_eq!(stack.story(&file).await, "uploaded scan_completed malware_detected download_refused");
        assert_eq!(file["signature"], Value::Null);
        assert_eq!(stack.api_as("caseworker").show(&file).await["signature"], Value::Null);
        assert_eq!(stack.api_as("supervisor").show(&file).await["signature"], "Eicar-Test-Signature.UNOFFICIAL");
    }
}

#[tokio::test]
async fn names_in_any_script_survive_the_query_the_form_and_the_download() {
    let stack = Stack::start().await;
    for name in ["Montréal + Québec 100%.JPG", "住民票 \"写し\"; 2.pdf", "جواز‏.pdf", "e\u{301}👩‍👩‍👧&=?#'.txt"]
    {
        let raw = stack.api.post("/v1/files").query(&[("name", name), ("folder", name)]).body("some text");
        let as_browsers_do = format!(
            "--b\r\nContent-Disposition: form-data; name=\"upload\"; filename=\"{}\"\r\n\r\nsome text\r\n\
             --b\r\nContent-Disposition: form-data; name=\"folder\"\r\n\r\n{name}\r\n--b--\r\n",
            name.replace('"', "%22")
        );
        let browser = stack.api.post("/v1/files").header("content-type", "multipart/form-data; boundary=b");
        let form = Form::new().text("folder", name).part("file", Part::text("some text").file_name(name));
        for request in [raw, browser.body(as_browsers_do), stack.api.post("/v1/files").multipart(form)] {
            let file = stack.api.settled(&request.ask().await.json(201)).await;
            assert_eq!((&file["name"], &file["folder"]), (&json!(name), &json!(name)));
            let content = stack.api.content(&file).await;
            let (_, encoded) = content.header("content-disposition").split_once("filename*=UTF-8''").unwrap();
            assert_eq!(percent_encoding::percent_decode_str(encoded).decode_utf8().unwrap(), name);
            assert_eq!(content.text(), "some text");
        }
    }
}

#[tokio::test]
async fn a_form_carries_a_file_of_the_largest_size_and_an_extended_name() {
    let stack = Stack::prepare(Backend::Folder).await.with_limit("6MiB").await.running().await;
    let bytes = noise(1, 6 * MIB);
    let head = "--b\r\nContent-Disposition: form-data; name=unused; filename=\"\"\r\n\r\n\r\n\
                --b\r\nContent-Disposition: form-data; name=file; filename=x; filename*=utf-8''%C3%A9.bin\r\n\r\n";
    let request = stack.api.post("/v1/files?wait=60").header("content-type", "multipart/form-data; boundary=b");
    let file = request.body([head.as_bytes(), &bytes, b"\r\n--b--"].concat()).ask().await.json(201);
    assert_eq!((&file["name"], &file["sha256"]), (&json!("é.bin"), &json!(sha256(&bytes))));
}

#[tokio::test]
async fn an_idempotency_key_makes_one_file_even_in_a_race() {
    let stack = Stack::start().await;
    let send = |query: &str, body| {
        stack.api.post(&format!("/v1/files?{query}")).header("idempotency-key", "k").body(body).ask()
    };

    send(&format!("sha256={}", sha256(b"the file")), "garbled on its way").await.refused(422, "checksum_mismatch");
    let answers = futures::future::join_all((0..6).map(|_| send("", "the file"))).await;
    assert!(answers.iter().all(|answer| answer.json(201)["id"] == answers[0].json(201)["id"]));
    assert_eq!(answers.iter().filter(|answer| answer.header("idempotent-replayed") == "true").count(), 5);
    send("", "another file").await.refused(422, "idempotency_conflict");

    let other = stack.api.with_key(&stack.trusting_tenant("other").await);
    other.post("/v1/files").header("idempotency-key", "k").body("another file").ask().await.json(201);
    crate::support::eventually("only the two files have bytes", async || stack.object_count().await == 2).await;
}

#[tokio::test]
async fn lists_filter_and_page_newest_first() {
    let stack = Stack::start().await;
    let mut files = Vec::new();
    for number in 0..5 {
        files.push(
            stack.api.upload_with(&format!("folder=case-{}&wait=60", number % 2), format!("page {number}")).await,
        );
    }
    let infected = stack.api.scanned(eicar()).await;
    let list = async |query: &str| stack.api.get(&format!("/v1/files?{query}")).ask().await.json(200);

    let first = list("folder=case-0&limit=2&scan_status=&cursor=").await;
    assert_eq!(first["items"], json!([files[4], files[2]]));
    let second = list(&format!("folder=case-0&limit=2&cursor={}", first["next"].as_str().unwrap())).await;
    assert_eq!(second, json!({"items": [files[0]], "next": null}));
    assert_eq!(list("scan_status=infected").await["items"], json!([infected]));
    assert_eq!(list(&format!("sha256={}", sha256(b"page 3").to_uppercase())).await["items"], json!([files[3]]));
    assert_eq!(list("review_status=accepted").await["items"], json!([]));
    assert_eq!(list("folder=").await["items"], json!([]));
}

#[tokio::test]
async fn another_tenant_finds_nothing() {
    let stack = Stack::start().await;
    let file = stack.api.scanned("a private letter").await;
    let other = stack.api.with_key(&stack.trusting_tenant("other").await);
    let other = other.acting_as(&stack.issuer.token("other", "supervisor").unwrap());

    for answer in [
        other.get(&path(&file, "")).ask().await,
        other.content(&file).await,
        other.decide(&file, "/accept").await,
        other.decide(&file, "/reject").await,
        other.decide(&file, "/rescan").await,
        other.release(&file, "a long enough reason").await,
        other.delete(&file).await,
    ] {
        answer.refused(404, "file_not_found");
    }
    assert_eq!(other.get("/v1/files").ask().await.json(200)["items"], json!([]));
    assert_eq!(stack.api.show(&file).await, file);
}

#[tokio::test]
async fn keys_have_scopes_and_can_be_revoked() {
    let stack = Stack::start().await;
    let key = stack.cli(&["keys", "create", "kiosk", "--scopes", "upload", "--json"]).await.json();
    let kiosk = stack.api.with_key(key["secret"].as_str().unwrap());

    let file = kiosk.upload_with("wait=60", "from the kiosk").await;
    assert_eq!(outcome(&file), "clean");
    assert!(kiosk.content(&file).await.refused(403, "scope_missing").contains("read"));
    kiosk.delete(&file).await.refused(403, "scope_missing");

    stack.cli(&["keys", "revoke", id(&key)]).await.succeeds();
    for refused in [kiosk, stack.api.with_key("lz_guess"), stack.api.with_key("")] {
        let answer = refused.post("/v1/files").body("more").ask().await;
        answer.refused(401, "invalid_key");
        assert_eq!(answer.header("www-authenticate"), "Bearer");
    }
}

#[tokio::test]
async fn a_name_from_a_form_or_tus_is_decoded_and_loses_its_folders() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.serve(&["--role", "api"]).await;
    for (sent, kept) in [
        ("scans/2024/a.txt", "a.txt"),
        (r"C:\fakepath\a.txt", "a.txt"),
        ("=?utf-8?B?csOpc3Vtw6kucGRm?=", "résumé.pdf"),
        ("=?iso-8859-1?Q?scans=2Fr=E9sum=E9.pdf?=", "résumé.pdf"),
        ("=?what?=", "=?what?="),
    ] {
        let form = format!("--b\r\nContent-Disposition: form-data; name=f; filename=\"{sent}\"\r\n\r\ntext\r\n--b--");
        let request = stack.api.post("/v1/files").header("content-type", "multipart/form-data; boundary=b");
        assert_eq!(request.body(form).ask().await.json(201)["name"], kept);

        let metadata = format!("filename {}", base64::Engine::encode(&base64::prelude::BASE64_STANDARD, sent));
        let begun = crate::tus::create(&stack.api, 4).header("upload-metadata", metadata).ask().await;
        assert_eq!(stack.api.show(&crate::tus::created(begun)).await["name"], kept);
    }
}
