//! Resumable uploads.

use base64::prelude::{BASE64_STANDARD, Engine};
use object_store::ObjectStoreExt;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::support::api::{Answer, Api, Ask, id, outcome};
use crate::support::{Backend, MIB, Ran, Stack, eicar, eventually, noise, python_tool, sha256};

crate::on_both_stores!(tuspy_resumes_after_the_server_was_killed, a_broken_request_keeps_what_arrived);

fn tus(api: &Api, method: Method, upload: &Value) -> RequestBuilder {
    api.request(method, &format!("/v1/uploads/{}", id(upload))).header("tus-resumable", "1.0.0")
}

pub fn create(api: &Api, length: usize) -> RequestBuilder {
    api.post("/v1/uploads").header("tus-resumable", "1.0.0").header("upload-length", length)
}

pub fn created(answer: Answer) -> Value {
    assert_eq!(answer.status, 201, "{}", answer.text());
    json!({"id": answer.header("location").rsplit('/').next()})
}

pub fn patch(api: &Api, upload: &Value, offset: usize, bytes: &[u8]) -> RequestBuilder {
    let request = tus(api, Method::PATCH, upload).header("content-type", "application/offset+octet-stream");
    request.header("upload-offset", offset).body(bytes.to_vec())
}

async fn offset(api: &Api, upload: &Value) -> usize {
    tus(api, Method::HEAD, upload).ask().await.header("upload-offset").parse().unwrap()
}

async fn until_objects(stack: &Stack, count: usize) {
    stack.until_sql("select count(*) from quarantine.pending_deletions where due_at < now() + '1 hour'", "0").await;
    assert_eq!(stack.object_count().await, count);
}

async fn tuspy_resumes_after_the_server_was_killed(backend: Backend) {
    let mut stack = Stack::prepare(backend).await.with_limit("4MiB").await.running().await;
    let bytes = noise(1, 3 * MIB + 17);
    std::fs::write(stack.path("résumé.bin"), &bytes).unwrap();
    let tuspy = async |stack: &Stack| {
        let mut command = python_tool("python");
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/suite/tus/client.py"));
        command.args([&stack.api.url, &stack.api.key]).arg(stack.path("résumé.bin"));
        Ran::from(command).await.succeeds().out.trim().to_owned()
    };

    let file = json!({"id": tuspy(&stack).await});
    assert_eq!(stack.api.show(&file).await["upload_state"], "receiving");
    stack.api.content(&file).await.refused(409, "file_not_ready");
    stack.kill_server();
    stack.serve(&[]).await;
    assert_eq!(tuspy(&stack).await, "1400000");

    let file = stack.api.settled(&file).await;
    assert_eq!(
        (outcome(&file), &file["name"], &file["sha256"]),
        ("clean".into(), &json!("résumé.bin"), &json!(sha256(&bytes)))
    );
    assert!(stack.api.content(&file).await.body == bytes);
    assert_eq!(stack.story(&file).await, "upload_started uploaded scan_completed downloaded");
    until_objects(&stack, 1).await;
}

async fn a_broken_request_keeps_what_arrived(backend: Backend) {
    let mut stack = Stack::prepare(backend).await.with_limit("12MiB").await.running().await;
    let (_replica, replica) = stack.spawn(&["--role", "api"], "replica.log").await;
    let (replica, bytes) = (Api::new(&replica, &stack.api.key), noise(2, 12 * MIB));
    let upload = created(create(&stack.api, bytes.len()).ask().await);
    let send_part_of_the_rest = async |api: &Api, from: usize, to: usize| {
        let mut socket = tokio::net::TcpStream::connect(&api.url["http://".len()..]).await.unwrap();
        let head = format!(
            "PATCH /v1/uploads/{} HTTP/1.1\r\nAuthorization: Bearer {}\r\nTus-Resumable: 1.0.0\r\n\
             Upload-Offset: {from}\r\nContent-Type: application/offset+octet-stream\r\nContent-Length: {}\r\n\r\n",
            id(&upload),
            api.key,
            bytes.len() - from
        );
        socket.write_all(&[head.as_bytes(), &bytes[from..to]].concat()).await.unwrap();
        socket
    };

    drop(send_part_of_the_rest(&stack.api, 0, 1000).await);
    eventually("the first bytes are kept", async || offset(&replica, &upload).await == 1000).await;
    let _open = send_part_of_the_rest(&stack.api, 1000, 11 * MIB).await;
    eventually("a whole part is kept", async || offset(&replica, &upload).await > 8 * MIB).await;
    stack.kill_server();

    let at = offset(&replica, &upload).await;
    assert_eq!(patch(&replica, &upload, at, &bytes[at..]).ask().await.status, 204);
    stack.serve(&[]).await;
    assert!(stack.api.content(&stack.api.settled(&upload).await).await.body == bytes);
    until_objects(&stack, 1).await;
}

#[tokio::test]
async fn the_protocol_and_its_refusals() {
    let stack = Stack::start().await;
    let api = &stack.api;
    let options = api.request(Method::OPTIONS, "/v1/uploads").ask().await;
    assert_eq!(options.header("tus-extension"), "creation,checksum,termination,expiration");
    api.post("/v1/uploads").header("upload-length", 5).ask().await.refused(412, "tus_version");
    create(api, 0).ask().await.refused(422, "empty_file");
    create(api, 2 * MIB).ask().await.refused(413, "file_too_large");
    create(api, 5).header("upload-metadata", "filename ***").ask().await.refused(400, "invalid_parameter");
    let name = |name: &str| format!("filename {},own_key", BASE64_STANDARD.encode(name));
    create(api, 5).header("upload-metadata", name("x/..")).ask().await.refused(422, "invalid_name");

    let begun = create(api, 10).header("upload-metadata", name("a.txt")).ask().await;
    assert!(begun.header("upload-expires").ends_with(" GMT"));
    let upload = created(begun);
    assert_eq!(tus(api, Method::HEAD, &upload).ask().await.header("upload-metadata"), name("a.txt"));
    patch(api, &upload, 3, b"early").ask().await.refused(409, "offset_mismatch");
    patch(api, &upload, 0, b"eleven byte").ask().await.refused(413, "past_upload_length");
    patch(api, &upload, 0, b"hello")
        .header("upload-checksum", "sha1 AAAA")
        .ask()
        .await
        .refused(460, "checksum_mismatch");
    patch(api, &upload, 0, b"hello")
        .header("upload-checksum", "crc AAAA")
        .ask()
        .await
        .refused(400, "invalid_parameter");
    tus(api, Method::PATCH, &upload).header("upload-offset", 0).ask().await.refused(415, "unsupported_content_type");
    patch(&stack.api_as("supervisor"), &upload, 0, b"hello").ask().await.refused(403, "not_the_uploader");
    patch(&api.with_key(&stack.trusting_tenant("other").await), &upload, 0, b"x")
        .ask()
        .await
        .refused(404, "file_not_found");

    let racing = futures::future::join_all((0..4).map(|_| patch(api, &upload, 0, b"hello").ask())).await;
    assert_eq!(racing.iter().filter(|answer| answer.status == 204).count(), 1);
    assert_eq!(patch(api, &upload, 5, b"world").ask().await.header("upload-offset"), "10");
    patch(api, &upload, 5, b"world").ask().await.refused(409, "offset_mismatch");
    assert_eq!(patch(api, &upload, 10, b"").ask().await.status, 204);
    tus(api, Method::DELETE, &upload).ask().await.refused(409, "upload_finished");
    assert_eq!(api.content(&api.settled(&upload).await).await.text(), "helloworld");
    assert_eq!(stack.story(&upload).await, "upload_started uploaded scan_completed downloaded");
    until_objects(&stack, 1).await;
}

#[tokio::test]
async fn a_cancelled_or_expired_upload_leaves_no_part() {
    let stack = Stack::start().await;
    let api = &stack.api;
    let cancelled = created(create(api, 10).ask().await);
    patch(api, &cancelled, 0, b"hello").ask().await;
    let by_override = tus(api, Method::POST, &cancelled).header("x-http-method-override", "DELETE");
    assert_eq!(by_override.ask().await.status, 204);

    let expired = created(create(api, 10).ask().await);
    stack.policy(json!({"upload_ttl": "1ms"})).await;
    patch(api, &expired, 0, b"hello").ask().await;
    assert_eq!(outcome(&api.settled(&expired).await), "failed upload_expired");
    for gone in [cancelled, expired] {
        patch(api, &gone, 5, b"world").ask().await.refused(410, "upload_gone");
    }
    until_objects(&stack, 0).await;
}

#[tokio::test]
async fn the_pass_judges_the_whole_and_every_part() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.serve(&[]).await;
    let in_two_parts = async |bytes: &[u8], metadata: String| {
        let upload = created(create(&stack.api, bytes.len()).header("upload-metadata", metadata).ask().await);
        patch(&stack.api, &upload, 0, &bytes[..5]).ask().await;
        patch(&stack.api, &upload, 5, &bytes[5..]).ask().await;
        upload
    };
    let split = in_two_parts(&eicar(), String::new()).await;
    let wrong = in_two_parts(b"helloworld", format!("sha256 {}", BASE64_STANDARD.encode(sha256(b"else")))).await;
    let (altered, lost) =
        (in_two_parts(b"helloworld", String::new()).await, in_two_parts(b"helloworld", String::new()).await);
    let part_of = async |upload: &Value| {
        let query = format!("select object_key from quarantine.parts where file_id = '{}' and start = 5", id(upload));
        object_store::path::Path::from(stack.sql(&query).await)
    };
    let altered_part = part_of(&altered).await;
    stack.objects().put(&altered_part, "WORLD".into()).await.unwrap();
    stack.objects().delete(&part_of(&lost).await).await.unwrap();

    stack.start_clamd().await;
    for (upload, expected) in [
        (&split, "infected malware_detected"),
        (&wrong, "failed checksum_mismatch"),
        (&altered, "error identity_mismatch"),
        (&lost, "error object_missing"),
    ] {
        assert_eq!(outcome(&stack.api.settled(upload).await), expected);
    }
    stack.objects().put(&altered_part, "world".into()).await.unwrap();
    stack.api.decide(&altered, "/rescan").await.json(200);
    assert_eq!(stack.api.content(&stack.api.settled(&altered).await).await.text(), "helloworld");
    stack.api.delete(&lost).await;
    until_objects(&stack, 2).await;
}
