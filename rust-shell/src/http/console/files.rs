//! Finding a file, deciding on it, and trying an upload.

use askama::Template;
use axum::extract::rejection::FormRejection;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use serde::Deserialize;
use sqlx::types::Json;
use uuid::Uuid;

use super::audit::Event;
use super::{Refusal, Session, may_reload, next_page, render, submitted, words};
use crate::db::files::{self, Decision, File};
use crate::http::extract::{Caller, Id, IfMatch, Params};
use crate::http::{Api, Problem, content, decisions, upload};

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
    let Json(Listed { items, next }) = sqlx::query_scalar("select quarantine.console_files($1, $2, $3, $4, $5)")
        .bind(&filter.search)
        .bind(&filter.folder)
        .bind(&filter.show)
        .bind(&filter.cursor)
        .bind(&session.caller)
        .fetch_one(&api.db)
        .await?;
    Ok(render(ListPage { session: Some(session), filter, rows: items, next: next_page(&uri, next.as_deref()) }))
}

#[derive(Deserialize)]
struct Dossier {
    file: File,
    standing: String,
    advice: Option<String>,
    actions: Vec<String>,
    exposed: Vec<String>,
    history: Vec<Event>,
}

#[derive(Template)]
#[template(path = "file.html")]
struct FilePage {
    session: Option<Session>,
    dossier: Dossier,
    may_reload: bool,
    refusal: Option<Refusal>,
    /// What was typed into a form that was refused.
    reason: String,
}

impl FilePage {
    async fn load(api: &Api, session: Session, id: Uuid) -> Result<Self, Problem> {
        let call = sqlx::query_scalar("select quarantine.console_file($1, $2)").bind(id).bind(&session.caller);
        let Json(dossier) = call.fetch_one(&api.db).await?;
        Ok(Self { session: Some(session), dossier, may_reload: false, refusal: None, reason: String::new() })
    }

    fn offers(&self, action: &str) -> bool {
        self.dossier.actions.iter().any(|offered| offered == action)
    }
}

pub async fn show(
    State(api): State<Api>,
    Extension(session): Extension<Session>,
    Id(id): Id,
    uri: Uri,
) -> Result<Response, Problem> {
    Ok(render(FilePage { may_reload: may_reload(&uri), ..FilePage::load(&api, session, id).await? }))
}

#[derive(Deserialize)]
pub struct Decided {
    decision: Action,
    revision: i32,
    #[serde(default)]
    reason: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Accept,
    Reject,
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
    let review = async |decision| Ok(files::decide(&api.db, decision, id, revision, caller).await?);
    let decided = match decision {
        Action::Accept => review(Decision::Accept).await,
        Action::Reject => review(Decision::Reject).await,
        Action::Rescan => {
            decisions::rescan(State(api.clone()), Caller(caller.clone()), Id(id), IfMatch(revision)).await
        }
        // A browser sends each line break as two characters, but counts it as one.
        Action::Override => {
            files::r#override(&api.db, id, &reason.replace("\r\n", "\n"), revision, caller).await.map_err(Problem::from)
        }
    };
    let Err(refusal) = decided.map_err(Refusal::from) else { return Ok(to_file(id)) };
    let page = FilePage::load(&api, session, id).await?;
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

#[derive(Template)]
#[template(path = "upload.html")]
struct UploadPage {
    session: Option<Session>,
    limit: u64,
    refusal: Option<Refusal>,
}

impl UploadPage {
    async fn load(api: &Api, session: Session, refusal: Option<Refusal>) -> Result<Self, Problem> {
        let (limit, _) = files::admit(&api.db, &files::Declared::default(), None, &session.caller).await?;
        Ok(Self { session: Some(session), limit, refusal })
    }
}

pub async fn upload_form(State(api): State<Api>, Extension(session): Extension<Session>) -> Result<Response, Problem> {
    Ok(render(UploadPage::load(&api, session, None).await?))
}

pub async fn upload(
    State(api): State<Api>,
    Extension(session): Extension<Session>,
    params: Params<upload::UploadParams>,
    request: Request,
) -> Result<Response, Problem> {
    match upload::upload(State(api.clone()), Caller(session.caller.clone()), params, request)
        .await
        .map_err(Refusal::from)
    {
        Ok(created) => {
            let location = created.headers().get(header::LOCATION).and_then(|location| location.to_str().ok());
            let id = location.and_then(|location| location.rsplit('/').next()?.parse().ok());
            id.map(to_file).ok_or_else(|| Problem::internal("an upload has no location"))
        }
        Err(refusal) => {
            Ok((refusal.status, render(UploadPage::load(&api, session, Some(refusal)).await?)).into_response())
        }
    }
}

fn to_file(id: Uuid) -> Response {
    Redirect::to(&format!("/console/files/{id}")).into_response()
}
