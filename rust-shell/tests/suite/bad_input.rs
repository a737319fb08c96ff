//! Bad requests get a problem that names the cause, and leave nothing that could be served.

use reqwest::multipart::{Form, Part};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::api::{Ask, outcome};
use crate::support::{Backend, MIB, Stack, eicar, eventually, noise, sha256};

crate::on_both_stores!(a_body_that_is_empty_too_large_or_cut_off);

async fn assert_nothing_is_left(stack: &Stack) {
    assert_eq!(stack.sql("select count(*) from quarantine.files").await, "0");
    assert_eq!(stack.object_count().await, 0);
}

async fn a_body_that_is_empty_too_large_or_cut_off(backend: Backend) {
    let mut stack = Stack::prepare(backend).await.with_limit("7MiB").await;
    stack.serve(&["--role", "api"]).await;
    let post = || stack.api.post("/v1/files");
    let chunked = |bytes: Vec<u8>| reqwest::Body::wrap_stream(futures::stream::iter([std::io::Result::Ok(bytes)]));
    let form = |bytes: Vec<u8>| Form::new().part("file", Part::bytes(bytes).file_name("a"));

    for request in [post().body(""), post().body(chunked(vec![])), post().multipart(form(vec![]))] {
        request.ask().await.refused(422, "empty_file");
    }
    for size in [7 * MIB + 1, 30 * MIB] {
        let large = || noise(1, size);
        for request in [post().body(large()), post().body(chunked(large())), post().multipart(form(large()))] {
            assert!(request.ask().await.refused(413, "file_too_large").contains("7340032"));
        }
    }

    let mut socket = tokio::net::TcpStream::connect(&stack.api.url["http://".len()..]).await.unwrap();
    let head = format!(
        "POST /v1/files HTTP/1.1\r\nAuthorization: Bearer {}\r\nContent-Length: {}\r\n\r\n",
        stack.api.key,
        7 * MIB
    );
    socket.write_all(&[head.as_bytes(), &noise(2, 6 * MIB)].concat()).await.unwrap();
    socket.shutdown().await.unwrap();
    let mut answer = String::new();
    socket.read_to_string(&mut answer).await.unwrap();
    assert!(answer.starts_with("HTTP/1.1 400") && answer.contains("body_incomplete"), "{answer}");
    assert_nothing_is_left(&stack).await;
}

#[tokio::test]
async fn bad_labels_parameters_and_ids() {
    let stack = Stack::start().await;
    let long = format!("name={}", "x".repeat(256));
    for (query, status, code, cause) in [
        ("name=../../etc/passwd", 422, "invalid_name", "path"),
        ("name=C:%5Cletter.doc", 422, "invalid_name", "path"),
        ("name=..", 422, "invalid_name", "path"),
        ("name=a%0D%0ASet-Cookie:%20b", 422, "invalid_name", "control"),
        ("name=%1B%5B2J", 422, "invalid_name", "control"),
        ("name=invoice%E2%80%AEfdp.exe", 422, "invalid_name", "control"),
        ("name=a%00b", 422, "invalid_text", "NUL"),
        (&long, 422, "invalid_name", "255"),
        ("name=%E9", 400, "invalid_parameter", "UTF-8"),
        ("folder=a%09b", 422, "invalid_folder", "control"),
        ("sha256=abc", 400, "invalid_parameter", "sha256"),
        ("size=-1", 400, "invalid_parameter", "size"),
        ("wait=soon", 400, "invalid_parameter", "wait"),
        ("sha265=abc", 400, "invalid_parameter", "sha265"),
    ] {
        let detail = stack.api.post(&format!("/v1/files?{query}")).body("some text").ask().await.refused(status, code);
        assert!(detail.contains(cause), "{query}: {detail}");
    }
    stack
        .api
        .post("/v1/files")
        .header("content-encoding", "gzip")
        .body("x")
        .ask()
        .await
        .refused(415, "unsupported_encoding");

    for query in ["limit=0", "limit=many", "cursor=7", "scan_status=dirty", "review_status=x", "sha256=zz"] {
        let detail = stack.api.get(&format!("/v1/files?{query}")).ask().await.refused(400, "invalid_parameter");
        assert!(detail.to_lowercase().contains(query.split('=').next().unwrap()), "{query}: {detail}");
    }
    stack.api.get("/v1/files/42/content").ask().await.refused(400, "invalid_id");
    stack.api.content(&json!({"id": uuid::Uuid::nil()})).await.refused(404, "file_not_found");
    stack.api.get("/v2").ask().await.refused(404, "route_not_found");
    stack.api.request(reqwest::Method::PUT, "/v1/files").ask().await.refused(405, "method_not_allowed");
    assert_nothing_is_left(&stack).await;
}

#[tokio::test]
async fn broken_forms() {
    let stack = Stack::prepare(Backend::Folder).await.with_limit("4MiB").await.running().await;
    let part =
        |name: &str| format!("--b\r\nContent-Disposition: form-data; name=f; filename=\"{name}\"\r\n\r\nsome text\r\n");
    for (boundary, body, status, code) in [
        ("", part("a") + "--b--", 400, "invalid_form"),
        ("; boundary=c", part("a") + "--b--", 400, "invalid_form"),
        ("; boundary=b", part("a"), 400, "invalid_form"),
        ("; boundary=b", "x".repeat(3 * MIB) + "\r\n" + &part("a") + "--b--", 400, "invalid_form"),
        ("; boundary=b", part("a") + &part("b") + "--b--", 422, "too_many_files"),
        ("; boundary=b", "--b--".to_owned(), 422, "file_part_missing"),
        ("; boundary=b", part("").replace("some text", "") + "--b--", 422, "file_part_missing"),
        ("; boundary=b", part("a/..") + "--b--", 422, "invalid_name"),
        ("; boundary=b", part("a%0Ab") + "--b--", 422, "invalid_name"),
    ] {
        let request = stack.api.post("/v1/files").header("content-type", format!("multipart/form-data{boundary}"));
        request.body(body).ask().await.refused(status, code);
    }
    assert_nothing_is_left(&stack).await;
}

#[tokio::test]
async fn a_wrong_digest_or_size_is_refused_and_hides_no_malware() {
    let stack = Stack::start().await;
    for (query, code) in
        [(format!("sha256={}", sha256(b"else")), "checksum_mismatch"), ("size=5".into(), "size_mismatch")]
    {
        let answer = stack.api.post(&format!("/v1/files?{query}")).body(eicar()).ask().await;
        answer.refused(422, code);
        let file = stack.api.settled(&json!({"id": answer.json(422)["file_id"]})).await;
        assert_eq!(outcome(&file), format!("failed {code}"));
        stack.api.content(&file).await.refused(409, "file_blocked");
        assert!(stack.story(&file).await.starts_with("uploaded upload_failed malware_detected"));
    }
    eventually("the bytes are gone", async || stack.object_count().await == 0).await;
}

#[tokio::test]
async fn a_type_is_judged_by_the_bytes_and_not_by_the_label() {
    let stack = Stack::start().await;
    stack.cli(&["policy", "set", "allowed_types=image/*, application/PDF"]).await.succeeds();
    let send = async |body: &'static [u8]| {
        let request = stack.api.post("/v1/files?name=a.pdf&wait=60").header("content-type", "application/pdf");
        let file = request.body(body).ask().await.json(201);
        format!("{} {}", file["media_type"].as_str().unwrap(), outcome(&file))
    };
    assert_eq!(send(b"\x89PNG\r\n\x1a\n and so on").await, "image/png clean");
    assert_eq!(send(b"not a PDF at all").await, "text/plain failed file_type_denied");
}
