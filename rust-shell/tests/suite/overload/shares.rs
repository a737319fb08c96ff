//! Whatever one ticket, link, key or tenant holds, the others are served.

use futures::stream::FuturesUnordered;
use futures::{StreamExt, future};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::{begin_as, status};
use crate::browsers::{link, ticket};
use crate::support::api::{Api, Ask, id, path};
use crate::support::{Backend, MIB, Stack, eventually, noise};
use crate::tus;

const A_LARGE_BODY: &str = "Content-Length: 900000\r\n";
const A_FORM: &str = "Content-Type: multipart/form-data; boundary=b\r\n";
const A_PATCH: &str = "Tus-Resumable: 1.0.0\r\nContent-Type: application/offset+octet-stream\r\nUpload-Offset: 0\r\n";

async fn api_only(settings: &[(&str, &str)]) -> Stack {
    let mut stack = Stack::prepare(Backend::Folder).await;
    settings.iter().for_each(|(key, value)| stack.set(key, value));
    stack.serve(&["--role", "api"]).await;
    stack
}

async fn another_key(stack: &Stack, tenant: &str) -> Api {
    stack.api.with_key(&stack.trusting_tenant(tenant).await)
}

/// Sends requests that cannot end until one is turned away, and returns the connections.
async fn crowd(api: &Api, count: usize, request: &str, headers: &str) -> Vec<TcpStream> {
    let mut connections = future::join_all((0..count).map(|_| begin_as(api, request, headers))).await;
    let mut answers: FuturesUnordered<_> = connections.iter_mut().map(status).collect();
    while answers.next().await.expect("one is turned away") != 503 {}
    drop(answers);
    connections
}

async fn is_served(api: &Api) {
    api.upload(noise(1, 500_000)).await;
}

#[tokio::test]
async fn slow_uploads_leave_room_for_other_tickets_keys_and_tenants() {
    let stack = api_only(&[]).await;
    let one_file = async || ticket(&stack.api, json!({"folder": "a"})).await;
    let resumable = one_file().await;
    let patch = format!("PATCH /v1/uploads/{}", id(&tus::created(tus::create(&resumable, 900_000).ask().await)));
    let _tickets = [
        crowd(&one_file().await, 140, "POST /v1/files", A_LARGE_BODY).await,
        crowd(&one_file().await, 40, "POST /v1/files", &format!("{A_LARGE_BODY}{A_FORM}")).await,
        crowd(&resumable, 40, &patch, &format!("{A_LARGE_BODY}{A_PATCH}")).await,
    ];
    is_served(&one_file().await).await;

    let _key = crowd(&stack.api, 120, "POST /v1/files", A_LARGE_BODY).await;
    let second = another_key(&stack, "default").await;
    is_served(&second).await;

    let _tenant = crowd(&second, 40, "POST /v1/chain/audit/events", "Content-Length: 200000\r\n").await;
    is_served(&another_key(&stack, "other").await).await;
}

#[tokio::test]
async fn a_link_leaves_room_for_other_downloads() {
    let stack = Stack::prepare(Backend::Folder).await.with_limit("4MiB").await.running().await;
    let file = stack.api.scanned(noise(2, 4 * MIB)).await;
    let _stalled = crowd(&stack.api, 70, &format!("GET {}", link(&stack.api, &file).await), "").await;
    assert_eq!(stack.api.get(&link(&stack.api, &file).await).ask().await.status, 200);
}

#[tokio::test]
async fn long_polls_and_idle_connections_leave_room_for_others() {
    let stack = api_only(&[("MAX_CONNECTIONS", "24")]).await;
    let (other, pending) = (another_key(&stack, "other").await, stack.api.upload("never scanned").await);
    for poll in [format!("GET {}", path(&pending, "?wait=60")), "GET /v1/events?after=now&wait=60".into()] {
        let _polls = crowd(&stack.api, 40, &poll, "").await;
        let served = async || other.get("/v1/files").send().await.is_ok_and(|answer| answer.status() == 200);
        eventually("another tenant is served", served).await;
        // The polls that have a place are still waiting, so it is not their end that made room.
        let log = stack.log();
        let long = |line: Value| line["ms"].as_u64().is_some_and(|ms| ms >= 60_000);
        assert!(!log.lines().filter_map(|line| serde_json::from_str(line).ok()).any(long));
    }
}

#[tokio::test]
async fn slow_queries_leave_connections_for_others_even_if_their_clients_hang_up() {
    let stack = api_only(&[]).await;
    let (other, file) = (another_key(&stack, "other").await, stack.api.upload("locked").await);
    let _lock = stack.db.begin_with("begin; select from quarantine.files for update").await.unwrap();
    for _ in 0..2 {
        drop(crowd(&stack.api, 20, &format!("DELETE {}", path(&file, "")), "").await);
    }
    is_served(&other).await;
    other.get("/v1/files").ask().await.json(200);
}

/// Keeps sending until the server answers, and returns the answer.
async fn trickle(connection: TcpStream) -> String {
    let (mut answer, mut body) = connection.into_split();
    let sending = async {
        while body.write_all(&[b'a'; 500]).await.is_ok() {
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        }
        future::pending::<()>().await
    };
    let mut text = Vec::new();
    tokio::select! {
        () = sending => {}
        () = async { while !text.ends_with(b"}") { text.push(answer.read_u8().await.unwrap()) } } => {}
    }
    String::from_utf8(text).unwrap()
}

#[tokio::test]
async fn an_upload_ends_with_its_credential() {
    let stack = api_only(&[]).await;
    let (page, doomed) = (ticket(&stack.api, json!({"folder": "a"})).await, another_key(&stack, "doomed").await);
    let patch = format!("PATCH /v1/uploads/{}", id(&tus::created(tus::create(&doomed, 900_000).ask().await)));
    let expiry = jsonwebtoken::get_current_timestamp() + 3;
    let claims = json!({"iss": lazaretto::dev::actors::ISSUER, "aud": "default", "sub": "ann", "exp": expiry});
    let as_actor = format!("Lazaretto-Actor: {}\r\n", stack.issuer.sign(&claims).unwrap());

    let mut uploads = Vec::new();
    for (api, request, headers, code) in [
        (&stack.api, "POST /v1/files", &*as_actor, "invalid_actor"),
        (&page, "POST /v1/files", "", "ticket_expired"),
        (&page, "POST /v1/files", A_FORM, "ticket_expired"),
        (&doomed, &*patch, A_PATCH, "invalid_key"),
        (&doomed, "POST /v1/chain/audit/events", "", "invalid_key"),
    ] {
        let mut connection = begin_as(api, request, &format!("{A_LARGE_BODY}{headers}Expect: 100-continue\r\n")).await;
        assert_eq!(status(&mut connection).await, 100, "it is admitted");
        uploads.push(async move {
            let answer = trickle(connection).await;
            assert!(answer.contains("HTTP/1.1 401") && answer.contains(code), "{answer}");
        });
    }
    let end = "update quarantine.tickets set created_at = now() - interval '1 minute', expires_at = now();
        select quarantine.revoke_key(id) from quarantine.api_keys where tenant = 'doomed'";
    stack.sql(end).await;
    // At this rate a body would take a minute and a half.
    let ended = tokio::time::timeout(std::time::Duration::from_secs(60), future::join_all(uploads));
    ended.await.expect("the uploads are cut off");
    assert_eq!(stack.object_count().await, 0);
}
