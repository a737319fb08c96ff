//! A keep-alive client of the HTTP API.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use lazaretto::dev::actors::{ISSUER, Issuer};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode};
use serde_json::{Value, json};
use sqlx::PgPool;

pub struct Api {
    client: Client,
    pub url: String,
    pub token: String,
    supervisor: String,
}

impl Api {
    pub fn new(url: String, token: String) -> Result<Self> {
        let client = Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build()?;
        Ok(Self { client, url, token, supervisor: String::new() })
    }

    /// Has the tenant trust a new issuer, which signs a supervisor in.
    pub async fn with_console(self, db: &PgPool, key: &Path) -> Result<Self> {
        let issuer = Issuer::open(key)?;
        let trust = json!({"issuer": ISSUER, "audience": "default", "jwks": issuer.jwks()?});
        sqlx::query("select quarantine.set_tenant('default', $1)").bind(trust).execute(db).await?;
        Ok(Self { supervisor: issuer.token("default", "supervisor")?, ..self })
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}{path}", self.url));
        if path.starts_with("/console") {
            return request.bearer_auth(&self.supervisor).header("Sec-Fetch-Site", "same-origin");
        }
        request.bearer_auth(&self.token)
    }

    pub fn as_supervisor(&self, method: Method, path: &str) -> RequestBuilder {
        self.request(method, path).header(lazaretto::api::ACTOR_HEADER, &self.supervisor)
    }

    /// Any answer but a success, or the redirect after a form, is a failure of the run.
    pub async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let response = request.send().await?;
        if !response.status().is_success() && response.status() != StatusCode::SEE_OTHER {
            let (path, status) = (response.url().path().to_owned(), response.status());
            bail!("{path} answered {status}: {:.500}", response.text().await?);
        }
        Ok(response)
    }

    pub async fn get(&self, path: &str) -> Result<Value> {
        Ok(self.send(self.request(Method::GET, path)).await?.json().await?)
    }

    /// Returns the answer unparsed.
    pub async fn post(&self, path: &str, body: impl Into<Bytes>) -> Result<Bytes> {
        Ok(self.send(self.request(Method::POST, path).body(body.into())).await?.bytes().await?)
    }

    pub async fn upload(&self, folder: &str, file: Bytes) -> Result<()> {
        self.post(&format!("/v1/files?name=bench.bin&folder={folder}"), file).await.map(drop)
    }

    /// Returns the file's id, once it is clean.
    pub async fn upload_and_wait(&self, file: Bytes) -> Result<String> {
        let file: Value = serde_json::from_slice(&self.post("/v1/files?name=bench.bin&wait=60", file).await?)?;
        ensure!(file["scan_status"] == "clean", "an upload is not clean: {file}");
        Ok(file["id"].as_str().context("a file has an id")?.to_owned())
    }

    /// Reads an answer to its end, and returns its size.
    pub async fn fetch(&self, path: &str) -> Result<usize> {
        let (mut response, mut size) = (self.send(self.request(Method::GET, path)).await?, 0);
        while let Some(chunk) = response.chunk().await? {
            size += chunk.len();
        }
        Ok(size)
    }
}
