//! A client of the HTTP API.

use bytes::Bytes;
use reqwest::header::HeaderMap;
use reqwest::{Method, RequestBuilder};
use serde_json::Value;

#[derive(Clone)]
pub struct Api {
    http: reqwest::Client,
    pub url: String,
    pub key: String,
    actor: Option<String>,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

pub trait Ask {
    async fn ask(self) -> Answer;
}

impl Ask for RequestBuilder {
    async fn ask(self) -> Answer {
        let response = self.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Answer { status, headers, body: response.bytes().await.unwrap() }
    }
}

impl Api {
    pub fn new(url: &str, key: &str) -> Self {
        let http = reqwest::Client::builder().tls_certs_only([]).no_proxy().pool_max_idle_per_host(0).build().unwrap();
        Self { http, url: url.to_owned(), key: key.to_owned(), actor: None }
    }

    pub fn with_key(&self, key: &str) -> Self {
        Self { key: key.to_owned(), ..self.clone() }
    }

    pub fn acting_as(&self, token: &str) -> Self {
        Self { actor: Some(token.to_owned()), ..self.clone() }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url)).bearer_auth(&self.key);
        self.actor.iter().fold(request, |request, actor| request.header("Lazaretto-Actor", actor))
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.request(Method::GET, path)
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.request(Method::POST, path)
    }

    /// The file as it stands right after its upload.
    pub async fn upload(&self, bytes: impl AsRef<[u8]>) -> Value {
        self.upload_with("", bytes).await
    }

    /// The file once it is final.
    pub async fn scanned(&self, bytes: impl AsRef<[u8]>) -> Value {
        self.settled(&self.upload(bytes).await).await
    }

    pub async fn upload_with(&self, query: &str, bytes: impl AsRef<[u8]>) -> Value {
        self.post(&format!("/v1/files?{query}")).body(bytes.as_ref().to_vec()).ask().await.json(201)
    }

    pub async fn show(&self, file: &Value) -> Value {
        self.get(&path(file, "")).ask().await.json(200)
    }

    pub async fn settled(&self, file: &Value) -> Value {
        let file = self.get(&path(file, "?wait=60")).ask().await.json(200);
        assert_eq!(file["final"], true, "{file}");
        file
    }

    pub async fn content(&self, file: &Value) -> Answer {
        self.get(&path(file, "/content")).ask().await
    }

    /// `action` is such as `/accept`.
    pub async fn decide(&self, file: &Value, action: &str) -> Answer {
        self.post(&path(file, action)).ask().await
    }

    pub async fn release(&self, file: &Value, reason: &str) -> Answer {
        self.post(&path(file, "/scan-override")).json(&serde_json::json!({"reason": reason})).ask().await
    }

    pub async fn delete(&self, file: &Value) -> Answer {
        self.request(Method::DELETE, &path(file, "")).ask().await
    }
}

impl Answer {
    #[track_caller]
    pub fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    /// The problem document's detail.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str) -> String {
        let problem = self.json(status);
        assert_eq!((&problem["code"], &problem["status"]), (&code.into(), &status.into()), "{problem}");
        assert_eq!(self.header("content-type"), "application/problem+json");
        assert_eq!(self.header("cache-control"), "no-store");
        problem["detail"].as_str().unwrap().to_owned()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

pub fn id(file: &Value) -> &str {
    file["id"].as_str().unwrap()
}

pub fn path(file: &Value, rest: &str) -> String {
    format!("/v1/files/{}{rest}", id(file))
}

/// Such as `clean`, `skipped encrypted` or `failed size_mismatch`.
pub fn outcome(file: &Value) -> String {
    let status = if file["upload_state"] == "failed" { &file["upload_state"] } else { &file["scan_status"] };
    [status, &file["reason"]].iter().filter_map(|part| part.as_str()).collect::<Vec<_>>().join(" ")
}
