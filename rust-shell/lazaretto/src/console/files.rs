//! Finding a file, and deciding on it.

use askama::Template;
use axum::extract::State;
use axum::extract::rejection::FormRejection;
use axum::http::{HeaderMap, Method, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use serde::Deserialize;
use uuid::Uuid;

use super::audit::Event;
use super::{Refusal, Session, may_reload, next_page, render, submitted, words};
use crate::api::extract::{Caller, Id, IfMatch, Params};
use crate::api::{Api, Problem, content, decisions};
use crate::db::quarantine::console;
use crate::db::quarantine::files::{self, Contents, File, Paging};

#[derive(Deserialize)]
pub struct Filter {
    search: Option<String>,
    folder: Option<String>,
    show: Option<String>,
    cursor: Option<String>,
}

#[derive(Deserialize)]
struct Listed {
    items: Vec<Row>,
    next: Option<String>,
}

#[derive(Deserialize)]
struct Row {
    file: File,
    standing: String,
}

#[derive(Template)]
#[template(path = "files.html")]
struct ListPage {
    session: Option<Session>,
    filter: Filter,
    rows: Vec<Row>,
    next: Option<String>,
}

pub async fn list(
    State(api): State<Api>,
    Extension(session): Extension<Session>,
    Params(mut filter): Params<Filter>,
    uri: Uri,
) -> Result<Response, Problem> {
    filter.folder.take_if(|folder| folder.is_empty());
    let [search, folder, show, cursor] =
        [&filter.search, &filter.folder, &filter.show, &filter.cursor].map(Option::as_deref);
    let Listed { items, next } = console::files(&api.db, search, folder, show, cursor, &session.caller).await?;
    Ok(render(ListPage { session: Some(session), filter, rows: items, next: next_page(&uri, next.as_deref()) }))
}

#[derive(Deserialize)]
struct Details {
    file: File,
    standing: String,
    advice: Option<String>,
    actions: Vec<String>,
    queued: bool,
    no_fit_scanner: bool,
    exposed: Vec<String>,
    contents: Contents,
    history: History,
}

#[derive(Deserialize)]
struct History {
    items: Vec<Event>,
    next: Option<String>,
}

#[derive(Template)]
#[template(path = "file.html")]
struct FilePage {
    session: Option<Session>,
    details: Details,
    may_reload: bool,
    refusal: Option<Refusal>,
    /// What was typed into a form that was refused.
    reason: String,
}

impl FilePage {
    async fn load(api: &Api, session: Session, id: Uuid, cursor: Option<String>) -> Result<Self, Problem> {
        let details = console::file(&api.db, id, &session.caller, cursor.as_deref()).await?;
        Ok(Self { session: Some(session), details, may_reload: false, refusal: None, reason: String::new() })
    }

    fn more_history(&self) -> Option<String> {
        next_page(&Uri::default(), self.details.history.next.as_deref())
    }

    fn offers(&self, action: &str) -> bool {
        self.details.actions.iter().any(|offered| offered == action)
    }
}

pub async fn show(
    State(api): State<Api>,
    Extension(session): Extension<Session>,
    Id(id): Id,
    Params(paging): Params<Paging>,
    uri: Uri,
) -> Result<Response, Problem> {
    Ok(render(FilePage { may_reload: may_reload(&uri), ..FilePage::load(&api, session, id, paging.cursor).await? }))
}

#[derive(Deserialize)]
pub struct Decided {
    decision: Action,
    revision: i32,
    #[serde(default)]
    reason: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Accept,
    Reject,
    MarkReviewed,
    Rescan,
    Override,
}

pub async fn decide(
    State(api): State<Api>,
    Extension(session): Extension<Session>,
    Id(id): Id,
    form: Result<Form<Decided>, FormRejection>,
) -> Result<Response, Problem> {
    let Decided { decision, revision, reason } = submitted(form)?;
    let (caller, revision) = (&session.caller, Some(revision));
    // A browser sends each line break as two characters, but counts it as one.
    let typed = reason.replace("\r\n", "\n");
    let decided = match decision {
        Action::Accept => files::accept(&api.db, id, revision, caller).await.map_err(Problem::from),
        Action::Reject => files::reject(&api.db, id, revision, caller, &typed).await.map_err(Problem::from),
        Action::MarkReviewed => files::mark_reviewed(&api.db, id, revision, caller).await.map_err(Problem::from),
        Action::Rescan => {
            decisions::rescan(State(api.clone()), Caller(caller.clone()), Id(id), IfMatch(revision)).await
        }
        Action::Override => files::r#override(&api.db, id, &typed, revision, caller).await.map_err(Problem::from),
    };
    let Err(refusal) = decided.map_err(Refusal::from) else { return Ok(to_file(id)) };
    let page = FilePage::load(&api, session, id, None).await?;
    Ok((refusal.status, render(FilePage { refusal: Some(refusal), reason, ..page })).into_response())
}

pub async fn download(
    api: State<Api>,
    Extension(session): Extension<Session>,
    id: Id,
    params: Params<content::ContentParams>,
    method: Method,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    content::content(api, Caller(session.caller), id, params, method, headers).await
}

pub async fn receipt(api: State<Api>, Extension(session): Extension<Session>, id: Id) -> Result<Response, Problem> {
    let saved_as = format!("attachment; filename=\"{}.receipt.json\"", id.0);
    let receipt = crate::api::proofs::file_receipt(api, Caller(session.caller), id).await?;
    Ok(([(axum::http::header::CONTENT_DISPOSITION, saved_as)], receipt).into_response())
}

pub(super) fn to_file(id: Uuid) -> Response {
    Redirect::to(&format!("/console/files/{id}")).into_response()
}
