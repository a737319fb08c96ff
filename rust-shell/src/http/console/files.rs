//! Finding a file, deciding on it, and trying an upload.

use askama::Template;
use axum::body::{Body, Bytes};
use axum::extract::rejection::FormRejection;
use axum::extract::{FromRequest, Multipart, Request, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use futures::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use sqlx::types::Json;
use uuid::Uuid;

use super::audit::Event;
use super::{Refusal, Session, may_reload, next_page, render, submitted, words};
use crate::db::files::{self, Decision, File};
use crate::http::extract::{Caller, Id, IfMatch, Params};
use crate::http::{Api, Problem, content, decisions, upload};

/// Enough of an upload form to hold its first field, the folder.
const FORM_HEAD: usize = 4 << 10;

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
    queued: bool,
    no_fit_scanner: bool,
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
    let review = async |decision| Ok(files::decide(&api.db, decision, id, revision, caller).await?);
    let decided = match decision {
        Action::Accept => review(Decision::Accept).await,
        Action::Reject => review(Decision::Reject).await,
        Action::MarkReviewed => {
            let call = sqlx::query_scalar("select quarantine.mark_reviewed($1, $2, $3)").bind(id).bind(revision);
            call.bind(caller).fetch_one(&api.db).await.map(|Json(file)| file).map_err(Problem::from)
        }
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
    /// What was typed into a form that was refused.
    folder: String,
}

impl UploadPage {
    async fn load(api: &Api, session: Session) -> Result<Self, Problem> {
        let (limit, _) = api.uploads.admit(&files::Declared::default(), None, &session.caller).await?;
        if !session.may("upload") {
            return Err(Problem::new(StatusCode::FORBIDDEN, "folder_forbidden", "No folder is open to this person."));
        }
        Ok(Self { session: Some(session), limit, refusal: None, folder: String::new() })
    }
}

pub async fn upload_form(State(api): State<Api>, Extension(session): Extension<Session>) -> Result<Response, Problem> {
    Ok(render(UploadPage::load(&api, session).await?))
}

pub async fn upload(
    State(api): State<Api>,
    Extension(session): Extension<Session>,
    params: Params<upload::UploadParams>,
    request: Request,
) -> Result<Response, Problem> {
    let (head, request) = read_ahead(request).await?;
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
            let (page, folder) = (UploadPage::load(&api, session).await?, folder_in(head).await.unwrap_or_default());
            Ok((refusal.status, render(UploadPage { refusal: Some(refusal), folder, ..page })).into_response())
        }
    }
}

/// A copy of the request's start, and the whole request. A large upload is refused before any of it is read.
async fn read_ahead(request: Request) -> Result<(Request, Request), Problem> {
    let (parts, body) = request.into_parts();
    let (mut head, mut rest) = (Vec::new(), body.into_data_stream().fuse());
    while head.len() < FORM_HEAD
        && let Some(chunk) = rest.try_next().await.map_err(|_| Problem::body_incomplete())?
    {
        head.extend_from_slice(&chunk);
    }
    let head = Bytes::from(head);
    let whole = Body::from_stream(stream::iter([Ok(head.clone())]).chain(rest));
    Ok((Request::from_parts(parts.clone(), head.into()), Request::from_parts(parts, whole)))
}

async fn folder_in(head: Request) -> Option<String> {
    let mut form = Multipart::from_request(head, &()).await.ok()?;
    form.next_field().await.ok()?.filter(|field| field.name() == Some("folder"))?.text().await.ok()
}

fn to_file(id: Uuid) -> Response {
    Redirect::to(&format!("/console/files/{id}")).into_response()
}
