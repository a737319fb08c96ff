//! A scripted peer in front of MinIO, for what other stores do and MinIO will not.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};

use crate::support::Stack;

pub enum Play {
    Pass,
    /// With this status and S3 error code.
    Refuse(u16, &'static str),
    /// Drops the connection after so many bytes of the answer's body.
    BreakAfter(usize),
}

pub fn asks(request: &Parts, parameter: &str) -> bool {
    request.uri.query().unwrap_or_default().split('&').any(|pair| pair.split('=').next() == Some(parameter))
}

/// Puts it between the stack and the bucket of the setting `location`.
pub async fn insert(stack: &mut Stack, location: &str, script: impl Fn(&Parts) -> Play + Send + Sync + 'static) {
    let (setting, script) = (format!("{location}_ENDPOINT"), Arc::new(script));
    let (minio, client) = (stack.settings[&setting].clone(), reqwest::Client::builder().no_proxy().build().unwrap());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    stack.set(&setting, format!("http://{}", listener.local_addr().unwrap()));

    let relay = async move |request: Request| -> Response {
        let (request, body) = request.into_parts();
        let (play, body) = (script(&request), to_bytes(body, usize::MAX).await.unwrap());
        if let Play::Refuse(status, code) = play {
            let error = format!("<Error><Code>{code}</Code><Message>Scripted</Message></Error>");
            return (StatusCode::from_u16(status).unwrap(), error).into_response();
        }
        // The header Host goes along, so the signature still holds.
        let onward = client.request(request.method, format!("{minio}{}", request.uri)).headers(request.headers);
        let answer = onward.body(body).send().await.unwrap();
        let (status, headers, body) = (answer.status(), answer.headers().clone(), answer.bytes().await.unwrap());
        let body = match play {
            Play::BreakAfter(length) if length < body.len() => {
                let broken = async {
                    tokio::time::sleep(std::time::Duration::from_millis(200)).await;
                    Err(std::io::Error::other("scripted"))
                };
                Body::from_stream(stream::iter([Ok(body.slice(..length))]).chain(stream::once(broken)))
            }
            _ => body.into(),
        };
        (status, headers, body).into_response()
    };
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(relay)).into_future());
}
