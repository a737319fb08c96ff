//! Searching events, looking at the chain, and having it verified.

use askama::Template;
use axum::extract::State;
use axum::extract::rejection::FormRejection;
use axum::http::Uri;
use axum::response::{Redirect, Response};
use axum::{Extension, Form};
use chrono::NaiveDateTime;
use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Refusal, Session, may_reload, next_page, render, submitted, words};
use crate::api::chain::search_as_csv;
use crate::api::extract::{Id, Params};
use crate::api::{Api, Problem, csv};
use crate::db::quarantine::{console, events};

#[derive(Deserialize)]
pub struct Event {
    pub event_id: Uuid,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub actor: Option<String>,
    pub resource: Option<String>,
    pub occurred_at: String,
    pub payload: Value,
    pub position: Option<Position>,
    pub event_hash: Option<String>,
    pub anchored: bool,
}

#[derive(Deserialize)]
pub struct Position {
    pub epoch: i32,
    pub shard: i32,
    pub seq: i64,
}

impl Event {
    fn file_id(&self) -> Option<Uuid> {
        self.resource.as_ref()?.strip_prefix("file/")?.parse().ok()
    }
}

#[derive(Deserialize)]
pub struct Search {
    family: Option<String>,
    actor: Option<String>,
    resource: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    since: Option<String>,
    until: Option<String>,
    cursor: Option<String>,
}

#[derive(Default, Deserialize)]
struct Found {
    items: Vec<Event>,
    next: Option<String>,
}

#[derive(Template)]
#[template(path = "events.html")]
struct EventsPage {
    session: Option<Session>,
    families: Vec<String>,
    family: String,
    search: Search,
    /// The search as it was typed.
    query: String,
    events: Vec<Event>,
    next: Option<String>,
    refusal: Option<Refusal>,
}

pub async fn events(
    State(api): State<Api>,
    Extension(session): Extension<Session>,
    Params(search): Params<Search>,
    uri: Uri,
) -> Result<Response, Problem> {
    let families = console::families(&api.db, &session.caller).await?;
    let family = search.family.clone().or_else(|| families.first().cloned()).unwrap_or_default();
    let filter = json!({
        "actor": search.actor, "resource": search.resource, "type": search.kind,
        "since": search.since.as_deref().map(in_utc), "until": search.until.as_deref().map(in_utc),
    });
    if csv::is_wanted(&uri)? {
        return search_as_csv(api, family, filter, session.caller).await;
    }
    let found = events::search(&api.db, &family, filter, search.cursor.as_deref(), None, &session.caller).await;
    // A refused search keeps its form, so that it can be corrected.
    let (Found { items, next }, refusal) = match found {
        Ok(found) => (found, None),
        Err(error) => (Found::default(), Some(Refusal::from(Problem::from(error)))),
    };
    let session = session.with_names(&api, items.iter().filter_map(|event| event.actor.clone()).collect()).await?;
    let (status, next) = (refusal.as_ref().map(|refusal| refusal.status), next_page(&uri, next.as_deref()));
    let query = uri.query().unwrap_or_default().to_owned();
    let mut page =
        render(EventsPage { session: Some(session), families, family, search, query, events: items, next, refusal });
    *page.status_mut() = status.unwrap_or(page.status());
    Ok(page)
}

/// A browser's time field has neither seconds nor a zone. Anything else is for SQL to judge.
fn in_utc(typed: &str) -> String {
    NaiveDateTime::parse_from_str(typed, "%Y-%m-%dT%H:%M")
        .map_or_else(|_| typed.into(), |time| time.and_utc().to_rfc3339())
}

#[derive(Deserialize)]
struct Family {
    family: String,
    status: String,
    causes: Vec<String>,
    backlog: u64,
    shards: Vec<Shard>,
    anchors: Vec<Anchor>,
    incidents: Vec<Incident>,
}

/// Signed, because a chain that was tampered with must still be shown.
#[derive(Deserialize)]
struct Shard {
    epoch: i32,
    shard: i32,
    head_seq: i64,
    verified_through: Option<i64>,
    anchored_through: Option<i64>,
    scrub_at: Option<String>,
}

#[derive(Deserialize)]
struct Anchor {
    seq: i64,
    kind: String,
    issued_at: String,
    confirmed_at: Option<String>,
    manifest_hash: String,
}

#[derive(Deserialize)]
struct Incident {
    incident_id: i64,
    kind: String,
    shard: Option<i32>,
    detected_at: String,
    resolved_at: Option<String>,
}

#[derive(Template)]
#[template(path = "chain.html")]
struct ChainPage {
    session: Option<Session>,
    families: Vec<Family>,
}

pub async fn chain(State(api): State<Api>, Extension(session): Extension<Session>) -> Result<Response, Problem> {
    let families = console::chain(&api.db, &session.caller).await?;
    Ok(render(ChainPage { session: Some(session), families }))
}

#[derive(Deserialize)]
pub struct Verify {
    family: String,
}

pub async fn verify(
    State(api): State<Api>,
    Extension(session): Extension<Session>,
    form: Result<Form<Verify>, FormRejection>,
) -> Result<Redirect, Problem> {
    let id =
        match events::verify(&api.db, &submitted(form)?.family, "full", &session.caller).await.map_err(Problem::from) {
            Ok(id) => id,
            // Whoever asks twice is led back to their own run.
            Err(problem) => match problem.member("job_id").and_then(|id| id.as_str()?.parse().ok()) {
                Some(id) if events::verify_job::<Job>(&api.db, id, &session.caller).await.is_ok() => id,
                _ => return Err(problem),
            },
        };
    Ok(Redirect::to(&format!("/console/verifications/{id}")))
}

#[derive(Deserialize)]
struct Job {
    family: String,
    state: String,
    error_code: Option<String>,
    events_checked: u64,
    events_total: Option<u64>,
    requested_at: String,
    ended_at: Option<String>,
}

#[derive(Template)]
#[template(path = "verification.html")]
struct VerificationPage {
    session: Option<Session>,
    job: Job,
    may_reload: bool,
}

pub async fn verification(
    State(api): State<Api>,
    Extension(session): Extension<Session>,
    Id(id): Id,
    uri: Uri,
) -> Result<Response, Problem> {
    let job = events::verify_job(&api.db, id, &session.caller).await?;
    Ok(render(VerificationPage { session: Some(session), job, may_reload: may_reload(&uri) }))
}
