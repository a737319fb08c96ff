//! A keep-alive client of the HTTP API.

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use reqwest::{Client, Method, RequestBuilder, Response};
use serde_json::Value;

pub struct Api {
    client: Client,
    pub url: String,
    pub token: String,
}

impl Api {
    pub fn new(url: String, token: String) -> Result<Self> {
        let client = Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build()?;
        Ok(Self { client, url, token })
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url)).bearer_auth(&self.token)
    }

    /// Any answer but a success is a failure of the run.
    pub async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let response = request.send().await?;
        if !response.status().is_success() {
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

    /// Reads a file's content to the end, and returns its size.
    pub async fn download(&self, id: &str) -> Result<usize> {
        let mut response = self.send(self.request(Method::GET, &format!("/v1/files/{id}/content"))).await?;
        let mut size = 0;
        while let Some(chunk) = response.chunk().await? {
            size += chunk.len();
        }
        Ok(size)
    }
}
