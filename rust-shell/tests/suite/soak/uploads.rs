//! Clients that send each file until it is acknowledged.

use std::time::Duration;

use bytes::Bytes;
use futures::StreamExt;
use rand::RngExt;
use reqwest::{Body, Method, RequestBuilder};

use super::client::{Client, Patience};
use super::content::Content;
use super::site::TENANTS;
use super::visits;
use crate::support::api::{Api, id};

pub async fn run(mut client: Client<'_>) {
    while client.goes_on(100..600).await {
        // On a slow machine the queue would grow without end, and the faults would wait behind it.
        if client.site.ask("select count(*) > 20 from quarantine.files where due_at <= now()").await == Some(true) {
            continue;
        }
        client.tenant = client.random.random_range(0..TENANTS.len());
        let content = Content::choose(&mut client.random);
        let id = match client.random.random_bool(0.35) {
            true => tus(&mut client, content.bytes()).await,
            false => plain(&mut client, content.bytes()).await,
        };
        let file = client.ledger.acknowledge(&id, client.tenant, content);
        if client.random.random_bool(0.5) {
            // In a race with its scan.
            visits::download(&mut client, &file, None).await;
        }
    }
}

/// The file's id.
pub async fn plain(client: &mut Client<'_>, bytes: Bytes) -> String {
    let key = client.random.random::<u128>().to_string();
    let send = |api: &Api| haltingly(api.post("/v1/files").header("idempotency-key", &key), bytes.clone());
    let file = client.insist(&[201], send).await.json(201);
    client.ledger.count("upload: plain");
    if client.random.random_bool(0.15) {
        let again = client.insist(&[201], send).await;
        if again.header("idempotent-replayed") != "true" || again.json(201)["id"] != file["id"] {
            client.ledger.violation(format!("a retry of {} made another file", id(&file)));
        }
        client.ledger.count("upload: replayed");
    }
    id(&file).to_owned()
}

async fn tus(client: &mut Client<'_>, bytes: Bytes) -> String {
    let request = |api: &Api, method, path: &str| api.request(method, path).header("tus-resumable", "1.0.0");
    let begin = |api: &Api| request(api, Method::POST, "/v1/uploads").header("upload-length", bytes.len());
    let begun = client.insist(&[201], begin).await;
    let id = begun.header("location").rsplit('/').next().unwrap();
    let (path, patience) = (format!("/v1/uploads/{id}"), Patience::new());
    let (mut offset, chunk) = (0, bytes.len().div_ceil(client.random.random_range(2..5)));

    while offset < bytes.len() {
        let patch = |api: &Api| {
            let request = request(api, Method::PATCH, &path).header("upload-offset", offset);
            let part = bytes.slice(offset..bytes.len().min(offset + chunk));
            haltingly(request.header("content-type", "application/offset+octet-stream"), part)
        };
        let answer = match client.ask(&[204, 409], patch).await {
            Some(answer) if answer.status == 204 => answer,
            _ => {
                patience.wait().await;
                client.ledger.count("upload: tus resumed");
                client.insist(&[200], |api| request(api, Method::HEAD, &path)).await
            }
        };
        let received = answer.header("upload-offset").parse().unwrap();
        if received < offset {
            client.ledger.violation(format!("{id} went back from the offset {offset} to {received}"));
        }
        offset = received;
    }
    client.ledger.count("upload: tus");
    id.to_owned()
}

/// Pauses halfway, so that faults also strike in the middle of a body.
fn haltingly(request: RequestBuilder, mut bytes: Bytes) -> RequestBuilder {
    let request = request.header("content-length", bytes.len());
    let halves = futures::stream::iter([(0, bytes.split_to(bytes.len() / 2)), (60, bytes)]);
    request.body(Body::wrap_stream(halves.then(async |(pause, half)| {
        tokio::time::sleep(Duration::from_millis(pause)).await;
        std::io::Result::Ok(half)
    })))
}
