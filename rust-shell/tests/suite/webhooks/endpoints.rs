//! Endpoints on one loopback server. The path says how each behaves.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use serde_json::Value;

use crate::support::eventually;

#[derive(Clone)]
pub struct Endpoints {
    pub url: String,
    requests: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Endpoints {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let endpoints = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer).with_state(endpoints.clone())).into_future());
        endpoints
    }

    pub fn bodies(&self, path: &str) -> Vec<Value> {
        self.requests.lock().unwrap().iter().filter(|(asked, _)| asked == path).map(|(_, body)| body.clone()).collect()
    }

    pub async fn until(&self, path: &str, count: usize) -> Vec<Value> {
        eventually(&format!("{path} has had {count} requests"), async || self.bodies(path).len() >= count).await;
        self.bodies(path)
    }
}

async fn answer(State(endpoints): State<Endpoints>, uri: Uri, body: String) -> Response {
    endpoints.requests.lock().unwrap().push((uri.path().to_owned(), serde_json::from_str(&body).unwrap_or_default()));
    match uri.path() {
        "/silent" => std::future::pending().await,
        "/moved" => Redirect::temporary("/target").into_response(),
        "/gone" => StatusCode::GONE.into_response(),
        "/busy" => (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "200")]).into_response(),
        _ => "thanks".into_response(),
    }
}
