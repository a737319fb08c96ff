//! The first page: what waits for a person, and whether the scanners and the chain can be trusted.

use askama::Template;
use axum::Extension;
use axum::extract::State;
use axum::response::Response;
use serde::Deserialize;

use super::chart::{self, Chart, Day};
use super::lists::Counts;
use super::{Session, render, words};
use crate::api::{Api, Problem};
use crate::db::quarantine::{console, operator};

#[derive(Deserialize)]
struct Overview {
    held: u64,
    flagged: u64,
    waiting: u64,
    waiting_since: Option<String>,
    late: bool,
    no_fit_scanner: bool,
    scanning_off: bool,
    rechecks_paused: bool,
    scanners: Vec<Scanner>,
    families: Vec<Family>,
    days: Vec<Day>,
}

#[derive(Deserialize)]
struct Scanner {
    worker: String,
    problem: Option<String>,
    fix: Option<String>,
    engine: Option<String>,
    definitions: Option<String>,
    definitions_at: Option<String>,
    definitions_aging: bool,
    test_signatures: bool,
}

#[derive(Deserialize)]
struct Family {
    family: String,
    status: String,
    causes: Vec<String>,
    anchor: Option<Anchor>,
}

#[derive(Deserialize)]
struct Anchor {
    issued_at: String,
}

#[derive(Deserialize)]
struct Usage {
    files: u64,
    bytes: u64,
    quota_files: Option<u64>,
    quota_bytes: Option<u64>,
}

impl Usage {
    fn is_full(&self) -> bool {
        self.quota_files.is_some_and(|most| self.files >= most)
            || self.quota_bytes.is_some_and(|most| self.bytes >= most)
    }
}

#[derive(Template)]
#[template(path = "overview.html")]
struct OverviewPage {
    session: Option<Session>,
    chart: Chart,
    now: Overview,
    counts: Counts,
    usage: Usage,
}

pub async fn overview(State(api): State<Api>, Extension(session): Extension<Session>) -> Result<Response, Problem> {
    let now: Overview = console::overview(&api.db, &session.caller).await?;
    let counts = console::queues(&api.db, &session.caller).await?;
    let usage = operator::usage(&api.db, Some(&session.caller)).await?[0].take();
    let usage = serde_json::from_value(usage).map_err(Problem::internal)?;
    Ok(render(OverviewPage { session: Some(session), chart: Chart::of(&now.days), now, counts, usage }))
}
