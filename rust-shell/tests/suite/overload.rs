//! Too many clients, and slow ones, cost bounded memory and get a clear answer.

mod shares;

use std::time::Duration;

use bytes::Bytes;
use futures::stream::FuturesUnordered;
use futures::{StreamExt, future, stream};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use object_store::ObjectStoreExt;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio_util::sync::CancellationToken;

use crate::support::api::{Api, Ask, outcome, path};
use crate::support::{Backend, MIB, Stack, eventually, noise, sha256};

crate::on_both_stores!(a_thousand_slow_uploads_are_stored_or_told_to_retry);

async fn a_thousand_slow_uploads_are_stored_or_told_to_retry(backend: Backend) {
    let (_, hard) = getrlimit(Resource::RLIMIT_NOFILE).unwrap();
    setrlimit(Resource::RLIMIT_NOFILE, hard.min(16384), hard).unwrap();
    let stack = Stack::prepare(backend).await.running().await;
    let (start, go_on) = (Bytes::from(noise(1, 900_000)), CancellationToken::new());
    let upload = async |number: u32| {
        let (go_on, end) = (go_on.clone(), Bytes::from(number.to_string()));
        let rest = stream::once(async move { go_on.cancelled().await }).map(move |()| end.clone());
        let body = stream::iter([start.clone()]).chain(rest).map(std::io::Result::Ok);
        (number, stack.api.post("/v1/files").body(reqwest::Body::wrap_stream(body)).ask().await)
    };
    let mut uploads: FuturesUnordered<_> = (0..1000).map(upload).collect();

    // None can end, so all but the few that have room are turned away.
    let mut answers: Vec<_> = uploads.by_ref().take(850).collect().await;
    assert!(answers.iter().any(|(_, answer)| answer.json(503)["code"] == "overloaded"));
    stack.api.get("/healthz").ask().await.json(200);
    go_on.cancel();
    answers.extend(uploads.collect::<Vec<_>>().await);

    let (stored, refused): (Vec<_>, Vec<_>) = answers.iter().partition(|(_, answer)| answer.status == 201);
    for (_, answer) in refused {
        assert_eq!((answer.status, answer.header("retry-after")), (503, "1"), "{}", answer.text());
    }
    assert!(stored.len() > 50, "only {} were stored", stored.len());
    for (number, answer) in &stored {
        let file = stack.api.settled(&answer.json(201)).await;
        let sent = sha256(&[&start[..], number.to_string().as_bytes()].concat());
        assert_eq!((outcome(&file), file["sha256"].as_str().unwrap()), ("clean".into(), &*sent));
    }
    assert_eq!(stack.object_count().await, stored.len());
    assert!(stack.peak_mib() < 135);
}

async fn begin(stack: &Stack, request: &str, headers: &str) -> TcpStream {
    begin_as(&stack.api, request, headers).await
}

/// Sends the start of a request, on a connection that can take in only a little.
async fn begin_as(api: &Api, request: &str, headers: &str) -> TcpStream {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_recv_buffer_size(4096).unwrap();
    let mut stream = socket.connect(api.url["http://".len()..].parse().unwrap()).await.unwrap();
    let head = format!("{request} HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {}\r\n{headers}\r\n", api.key);
    stream.write_all(head.as_bytes()).await.unwrap();
    stream
}

async fn status(stream: &mut (impl AsyncReadExt + Unpin)) -> u16 {
    let mut start = [0; "HTTP/1.1 200".len()];
    stream.read_exact(&mut start).await.unwrap();
    std::str::from_utf8(&start[9..]).unwrap().parse().unwrap()
}

#[tokio::test]
async fn a_body_that_stalls_or_trickles_is_cut_off() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.set("CLIENT_TIMEOUT", "2s");
    stack.serve(&["--role", "api"]).await;

    for (piece, expected) in [(0, 400), (10, 400), (20_000, 201)] {
        let length = format!("Content-Length: {}\r\n", 40 * 20_000);
        let (mut answer, mut body) = begin(&stack, "POST /v1/files", &length).await.into_split();
        let sending = tokio::spawn(async move {
            for _ in 0..if expected == 201 { 40 } else { 1000 } {
                let _ = body.write_all(&vec![b'a'; piece]).await;
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
            future::pending::<()>().await;
        });
        let answered = tokio::time::timeout(Duration::from_secs(60), status(&mut answer)).await;
        assert_eq!(answered, Ok(expected), "with pieces of {piece} bytes");
        sending.abort();
    }
    assert_eq!(stack.object_count().await, 1);
}

#[tokio::test]
async fn stalled_downloads_keep_no_upload_out_and_are_dropped() {
    let mut stack = Stack::prepare(Backend::Folder).await.with_limit("9MiB").await;
    stack.set("CLIENT_TIMEOUT", "15s");
    let stack = stack.running().await;
    let content = noise(2, 9 * MIB);
    let file = stack.api.scanned(&content).await;

    let request = format!("GET {}", path(&file, "/content"));
    let mut stalled = future::join_all((0..100).map(|_| begin(&stack, &request, ""))).await;
    let statuses = future::join_all(stalled.iter_mut().map(status)).await;
    let count = |wanted| statuses.iter().filter(|status| **status == wanted).count();
    assert!(count(200) > 20 && count(503) > 10 && count(200) + count(503) == 100, "{statuses:?}");
    assert_eq!(stack.story(&file).await.matches("downloaded").count(), count(200));
    assert_eq!(outcome(&stack.api.scanned("meanwhile").await), "clean");

    eventually("the stalled clients are dropped", async || stack.api.content(&file).await.body == content).await;
    assert!(stack.peak_mib() < 135);
}

#[tokio::test]
async fn a_slow_reader_is_not_taken_for_a_stalled_one() {
    let mut stack = Stack::prepare(Backend::Folder).await.with_limit("9MiB").await;
    stack.set("CLIENT_TIMEOUT", "5s");
    let stack = stack.running().await;
    let file = stack.api.scanned(noise(5, 9 * MIB)).await;

    let mut download = begin(&stack, &format!("GET {}", path(&file, "/content")), "Connection: close\r\n").await;
    let mut received = vec![0; 100 * 8192];
    for piece in received.chunks_mut(8192) {
        download.read_exact(piece).await.unwrap();
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    download.read_to_end(&mut received).await.unwrap();
    assert!(received.len() > 9 * MIB);
}

#[tokio::test]
async fn events_cost_no_more_memory_than_their_size_suggests() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.serve(&["--role", "api"]).await;
    let mut unfinished = Vec::new();
    for _ in 0..8 {
        let mut post = begin(&stack, "POST /v1/chain/audit/events", "Transfer-Encoding: chunked\r\n").await;
        post.write_all(format!("20000\r\n{}\r\n", " ".repeat(0x20000)).as_bytes()).await.unwrap();
        unfinished.push(post);
    }

    let keys: String = (0..700_000).map(|key| format!(r#""{key}":0,"#)).collect();
    for body in [format!("[{}1]", "1,".repeat(4_000_000)), format!(r#"{{{keys}"":0}}"#)] {
        let refused = stack.api.post("/v1/chain/audit/events").body(body).ask().await;
        assert!(refused.refused(422, "invalid_event").contains("too many"));
    }
    assert!(stack.peak_mib() < 70);
}

#[tokio::test]
async fn with_little_memory_a_file_is_still_verified_whole_first() {
    let mut stack = Stack::prepare(Backend::Folder).await.with_limit("4MiB").await;
    stack.set("TRANSFER_MEMORY_MIB", 3);
    let stack = stack.running().await;
    let mut content = noise(3, 3 * MIB + 5);
    let file = stack.api.scanned(&content).await;
    let ranged = async || stack.api.get(&path(&file, "/content")).header("Range", "bytes=1048570-1048580").ask().await;
    assert!(stack.api.content(&file).await.body == content);
    assert_eq!(ranged().await.body, content[MIB - 6..MIB + 5]);

    content[3 * MIB] ^= 1;
    stack.objects().put(&stack.object_of(&file).await, content.into()).await.unwrap();
    ranged().await.refused(500, "identity_mismatch");
}

#[tokio::test]
async fn connections_past_the_limit_are_told_to_retry() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.set("MAX_CONNECTIONS", 3);
    stack.serve(&["--role", "api"]).await;
    let mut busy = Vec::new();
    for tenant in ["a", "b", "c"] {
        let api = stack.api.with_key(&stack.trusting_tenant(tenant).await);
        let mut upload = begin_as(&api, "POST /v1/files", "Content-Length: 5\r\nExpect: 100-continue\r\n").await;
        assert_eq!(status(&mut upload).await, 100);
        busy.push(upload);
    }

    let refused = stack.api.post("/v1/files").body(noise(4, MIB)).ask().await;
    refused.refused(503, "overloaded");
    assert_eq!(refused.header("retry-after"), "1");

    busy.pop();
    eventually("there is a place", async || stack.api.get("/healthz").ask().await.status == 200).await;
}

#[tokio::test]
async fn a_refusal_in_a_crowd_reaches_only_its_cause() {
    let stack = Stack::start().await;
    let keyed = |content: String| stack.api.post("/v1/files").header("Idempotency-Key", "taken").body(content);
    keyed("first".into()).ask().await.json(201);

    let upload = async |number: usize| match number % 4 {
        0 => _ = stack.api.with_key("wrong").post("/v1/files").body("a").ask().await.refused(401, "invalid_key"),
        1 => assert_eq!(keyed(number.to_string()).ask().await.status, 422),
        _ => {
            let file = stack.api.upload_with(&format!("name={number}&wait=60"), number.to_string()).await;
            let expected = (number.to_string().into(), sha256(number.to_string().as_bytes()).into(), "clean".into());
            assert_eq!((file["name"].clone(), file["sha256"].clone(), outcome(&file)), expected);
        }
    };
    future::join_all((0..80).map(upload)).await;
    assert_eq!(stack.object_count().await, 41);
}
