//! Who is at the console, and whether a form came from one of its own pages.

use axum::http::{HeaderMap, Method, StatusCode, header};
use serde::Deserialize;
use serde_json::Value;

use crate::api::shares::Shares;
use crate::api::{Api, Problem};
use crate::db::quarantine::console;

pub const COOKIE: &str = "lazaretto_console";

#[derive(Clone, Deserialize)]
pub struct Session {
    pub actor: String,
    pub tenant: String,
    pub folders: Option<Vec<String>>,
    pub breached: Vec<String>,
    scopes: Vec<String>,
    #[serde(skip)]
    pub caller: Value,
    /// Behind an authenticating proxy there is no cookie to sign out of.
    #[serde(skip)]
    pub has_cookie: bool,
}

impl Session {
    /// None if the request has no token.
    pub async fn of(api: &Api, method: &Method, headers: &HeaderMap) -> Result<Option<Self>, Problem> {
        if !method.is_safe() {
            require_own_form(headers)?;
        }
        let from_proxy = text(headers, "authorization").and_then(crate::api::extract::bearer);
        let Some(token) = from_proxy.or_else(|| cookie(headers)) else { return Ok(None) };
        Ok(Some(Self { has_cookie: from_proxy.is_none(), ..Self::open(api, token.trim()).await? }))
    }

    pub async fn open(api: &Api, token: &str) -> Result<Self, Problem> {
        let caller = api.actors.console_caller(&api.db, token).await?;
        Shares::enter(api, &caller).await?.take_turn().await?;
        let session = console::session(&api.db, &caller).await?;
        Ok(Self { caller, ..session })
    }

    pub fn is_breached(&self, family: &str) -> bool {
        self.breached.iter().any(|breached| breached == family)
    }

    pub fn may(&self, scope: &str) -> bool {
        self.scopes.iter().any(|held| held == scope)
    }
}

/// Browsers say where a request comes from, in headers that no page can set. Unlike a hidden field, that also holds
/// behind a proxy that mints a new token for each request, and is known before an upload is read.
pub fn is_own_form(headers: &HeaderMap) -> bool {
    match (text(headers, "sec-fetch-site"), text(headers, "origin").and_then(|origin| origin.split_once("://"))) {
        (Some(site), _) => site == "same-origin",
        (None, Some((_, host))) => Some(host) == text(headers, "host"),
        (None, None) => false,
    }
}

pub fn require_own_form(headers: &HeaderMap) -> Result<(), Problem> {
    let detail = "This form was not sent from a page of the console, so nothing was done.";
    is_own_form(headers).then_some(()).ok_or_else(|| Problem::new(StatusCode::FORBIDDEN, "foreign_form", detail))
}

pub fn text<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get(name)?.to_str().ok()
}

/// Split as bytes, because another application's cookie on this host need not be text.
fn cookie(headers: &HeaderMap) -> Option<&str> {
    let pairs =
        headers.get_all(header::COOKIE).into_iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    pairs
        .filter_map(|pair| str::from_utf8(pair).ok())
        .find_map(|pair| pair.trim().strip_prefix(COOKIE)?.strip_prefix('='))
}
