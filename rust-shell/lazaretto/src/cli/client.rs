//! The command line's side of the HTTP API.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use lazaretto_anchors::{Misconfigured, Unreachable};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use reqwest::{Method, RequestBuilder, Response};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::api::ACTOR_HEADER;
use crate::db::quarantine::files::File;

/// Tokens are read from variables first of all, because other users can see a command's arguments.
#[derive(clap::Args)]
#[command(next_help_heading = "Connection")]
pub struct Connection {
    /// The server's base URL
    #[arg(long, global = true, env = "LAZARETTO_URL")]
    url: Option<Url>,
    /// An API key
    #[arg(long, global = true, env = "LAZARETTO_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// The token of the person to act for
    #[arg(long, global = true, env = "LAZARETTO_ACTOR", hide_env_values = true)]
    actor: Option<String>,
}

#[derive(clap::Args)]
pub struct Waiting {
    /// Wait for the verdict, and exit 1 unless the file is viewable
    #[arg(long)]
    pub wait: bool,
    /// The most seconds to wait
    #[arg(long, default_value_t = 300, requires = "wait", value_name = "SECONDS")]
    timeout: u32,
}

pub struct Client {
    http: reqwest::Client,
    base: String,
}

impl Connection {
    /// Removes and returns an `--actor` that is a person's name and not their token.
    pub fn take_actor_name(&mut self) -> Option<String> {
        let from_variable = std::env::var("LAZARETTO_ACTOR").ok();
        let is_token = |actor: &str| actor.trim().starts_with("ey") && actor.matches('.').count() == 2;
        let is_name = self.actor != from_variable && self.actor.as_deref().is_some_and(|actor| !is_token(actor));
        if is_name { std::mem::replace(&mut self.actor, from_variable) } else { None }
    }

    pub fn client(&self) -> Result<Client> {
        let unset = |name| Misconfigured(format!("{name} is not set. `lazaretto dev` writes it to its dev.env"));
        let url = self.url.as_ref().ok_or_else(|| unset("LAZARETTO_URL"))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Misconfigured("LAZARETTO_URL must start with http:// or https://".into()).into());
        }
        let token = self.token.as_ref().ok_or_else(|| unset("LAZARETTO_TOKEN"))?;
        let mut headers = HeaderMap::from_iter([(AUTHORIZATION, secret(&format!("Bearer {}", token.trim()))?)]);
        if let Some(actor) = self.actor.as_deref().map(str::trim).filter(|actor| !actor.is_empty()) {
            headers.insert(ACTOR_HEADER, secret(actor)?);
        }
        let mut http = reqwest::Client::builder()
            .default_headers(headers)
            .connect_timeout(Duration::from_secs(10))
            .redirect(reqwest::redirect::Policy::none());
        if url.scheme() == "http" {
            // Loading the system's certificates would take longer than most commands.
            http = http.tls_certs_only([]);
        }
        Ok(Client { http: http.build()?, base: url.as_str().trim_end_matches('/').to_owned() })
    }
}

impl Client {
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.base))
    }

    /// Any answer at all.
    pub async fn exchange(&self, request: RequestBuilder) -> Result<Response> {
        request.send().await.map_err(|error| {
            let cause = anyhow::Error::from(error);
            Unreachable(format!("cannot reach {}: {}", self.base, cause.root_cause())).into()
        })
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Response> {
        self.accept(self.exchange(request).await?).await
    }

    /// A successful answer. A problem document becomes an error.
    pub async fn accept(&self, response: Response) -> Result<Response> {
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let problem: Value = response.json().await.unwrap_or_default();
        let message = match (problem["detail"].as_str(), problem["code"].as_str()) {
            (Some(detail), Some(code)) => format!("{detail} [{code}]"),
            _ => format!("{} answered {status}", self.base),
        };
        Err(match status.as_u16() {
            400 | 401 => Misconfigured(message).into(),
            502..=504 if problem["code"] != "chain_not_trusted" => Unreachable(message).into(),
            _ => anyhow!(message),
        })
    }

    /// The items of every page of a list, as an array.
    pub async fn all_pages(&self, path: &str) -> Result<Value> {
        let (mut items, mut cursor) = (Vec::new(), None);
        loop {
            let mut page: Value = self.json(self.request(Method::GET, path).query(&[("cursor", cursor)])).await?;
            items.extend(page["items"].as_array_mut().map(std::mem::take).unwrap_or_default());
            cursor = page["next"].as_str().map(str::to_owned);
            if cursor.is_none() {
                return Ok(items.into());
            }
        }
    }

    /// Copies the whole of a search to standard output.
    pub async fn print_csv(&self, search: RequestBuilder) -> Result<()> {
        let (mut response, mut out) = (self.send(search.query(&[("format", "csv")])).await?, std::io::stdout());
        if out.is_terminal() {
            return Ok(response.text().await?.lines().try_for_each(super::output::line)?);
        }
        while let Some(chunk) = response.chunk().await? {
            out.write_all(&chunk)?;
        }
        Ok(out.flush()?)
    }

    pub async fn get(&self, path: &str) -> Result<Value> {
        self.json(self.request(Method::GET, path)).await
    }

    pub async fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        Ok(self.send(request).await?.json().await?)
    }
}

impl Waiting {
    /// Sends `first`, which answers with a file, and asks again while that is not final and there is time.
    pub async fn file(&self, client: &Client, first: RequestBuilder) -> Result<File> {
        let timeout = Duration::from_secs(if self.wait { self.timeout.into() } else { 0 });
        let deadline = Instant::now() + timeout;
        let mut file: File = client.json(first.query(&[("wait", timeout.as_secs())])).await?;
        while !file.r#final && Instant::now() < deadline {
            let left = deadline.saturating_duration_since(Instant::now()).as_secs_f64();
            file = client.json(client.request(Method::GET, &format!("/v1/files/{}?wait={left}", file.id))).await?;
        }
        Ok(file)
    }

    pub fn is_satisfied(&self, file: &File) -> bool {
        !self.wait || file.viewable
    }
}

fn secret(text: &str) -> Result<HeaderValue, Misconfigured> {
    let mut value = HeaderValue::from_str(text).map_err(|_| Misconfigured("a token holds a line break".into()))?;
    value.set_sensitive(true);
    Ok(value)
}
