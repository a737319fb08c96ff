//! Who is at the console, and whether a form came from one of its own pages.

use std::collections::HashMap;

use axum::http::{HeaderMap, Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::cookies;
use crate::api::shares::Shares;
use crate::api::{Api, Problem};
use crate::db::quarantine::console;

#[derive(Clone, Deserialize)]
pub struct Session {
    pub actor: String,
    pub name: String,
    pub tenant: String,
    pub folders: Option<Vec<String>>,
    pub breached: Vec<String>,
    scopes: Vec<String>,
    #[serde(skip)]
    pub caller: Value,
    /// Behind an authenticating proxy there is no cookie to sign out of.
    #[serde(skip)]
    pub has_cookie: bool,
    /// The names of the actors on the page.
    #[serde(skip)]
    names: HashMap<String, String>,
}

impl Session {
    /// None if the request has neither a token nor a cookie.
    pub async fn of(api: &Api, method: &Method, headers: &HeaderMap) -> Result<Option<Self>, Problem> {
        if !method.is_safe() {
            require_own_form(headers)?;
        }
        if let Some(token) = text(headers, "authorization").and_then(crate::api::extract::bearer) {
            return Self::of_token(api, token.trim()).await.map(Some);
        }
        let Some(digest) = secret_sha256(headers) else { return Ok(None) };
        Ok(Some(Self { has_cookie: true, ..Self::load(api, json!({"session": hex::encode(digest)})).await? }))
    }

    pub async fn of_token(api: &Api, token: &str) -> Result<Self, Problem> {
        Self::load(api, api.actors.console_caller(&api.db, token).await?).await
    }

    async fn load(api: &Api, caller: Value) -> Result<Self, Problem> {
        Shares::enter(api, &caller).await?.take_turn().await?;
        let session = console::session(&api.db, &caller).await?;
        Ok(Self { caller, ..session })
    }

    pub async fn with_names(self, api: &Api, actors: Vec<String>) -> Result<Self, Problem> {
        Ok(Self { names: console::names(&api.db, actors, &self.caller).await?, ..self })
    }

    pub fn name_of(&self, actor: &str) -> Option<&str> {
        self.names.get(actor).map(String::as_str)
    }

    pub fn is_breached(&self, family: &str) -> bool {
        self.breached.iter().any(|breached| breached == family)
    }

    pub fn may(&self, scope: &str) -> bool {
        self.scopes.iter().any(|held| held == scope)
    }
}

fn secret_sha256(headers: &HeaderMap) -> Option<[u8; 32]> {
    cookies::get(headers, cookies::SESSION).map(|secret| Sha256::digest(secret).into())
}

/// Ends the session in the request's cookie, if there is one.
pub async fn end(api: &Api, headers: &HeaderMap) -> Result<(), Problem> {
    let Some(digest) = secret_sha256(headers) else { return Ok(()) };
    Ok(console::end_session(&api.db, &digest).await?)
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
