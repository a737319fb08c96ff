//! A file's page, and deciding on it.

use std::time::Duration;

use askama::Template;
use axum::extract::State;
use axum::extract::rejection::FormRejection;
use axum::http::{HeaderMap, Method, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use serde::Deserialize;
use uuid::Uuid;

use super::audit::Event;
use super::lists::{Counts, Filter, Queue};
use super::{Refusal, Session, may_reload, next_page, render, submitted, words};
use crate::api::extract::{Caller, Id, IfMatch, Params, Wait};
use crate::api::{Api, Problem, content, decisions, unlock};
use crate::db::quarantine::console;
use crate::db::quarantine::files::{self, Contents, File, Paging};

/// After this the page reloads by itself, so that nobody holds a turn at the database for long.
const UNLOCK_WAIT: Wait = Wait(Duration::from_secs(3));
/// Those that are served inline and that every browser draws.
const PHOTO_TYPES: [&str; 5] = ["image/jpeg", "image/png", "image/gif", "image/webp", "image/avif"];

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

impl Details {
    /// For a scan, with or without a password.
    fn waits(&self) -> bool {
        self.queued || self.file.unlock.as_ref().is_some_and(|unlock| unlock.status == "running")
    }

    fn actors(&self) -> Vec<String> {
        let file = &self.file;
        let deciders = [file.r#override.as_ref().map(|it| &it.by), file.refusal.as_ref().map(|it| &it.by)];
        let in_history = self.history.items.iter().map(|event| event.actor.as_ref());
        let actors = [Some(&file.uploaded_by), file.reviewed_by.as_ref()].into_iter().chain(deciders).chain(in_history);
        actors.flatten().chain(&self.exposed).cloned().collect()
    }
}

#[derive(Template)]
#[template(path = "file.html")]
struct FilePage {
    session: Option<Session>,
    details: Details,
    /// The queue that led here and its search, as a query.
    query: String,
    queue: Option<(Queue, Counts)>,
    done: Option<File>,
    may_reload: bool,
    refusal: Option<Refusal>,
    /// A form that was refused.
    unsent: Option<Decided>,
}

impl FilePage {
    async fn load(api: &Api, session: Session, id: Uuid, from: Filter, cursor: Option<&str>) -> Result<Self, Problem> {
        let details: Details = console::file(&api.db, id, &session.caller, cursor).await?;
        let queue = match from.queue {
            Some(queue) => Some((queue, console::queues(&api.db, &session.caller).await?)),
            None => None,
        };
        let (query, done) = (from.query(), from.done(api, &session).await);
        let session = Some(session.with_names(api, details.actors()).await?);
        Ok(Self { session, details, query, queue, done, may_reload: false, refusal: None, unsent: None })
    }

    fn more_history(&self) -> Option<String> {
        next_page(&format!("/{}", self.query).parse().ok()?, self.details.history.next.as_deref())
    }

    fn offers(&self, action: &str) -> bool {
        self.details.actions.iter().any(|offered| offered == action)
    }

    fn typed_for(&self, action: Action) -> &str {
        self.unsent.as_ref().filter(|form| form.decision == action).map_or("", |form| &form.reason)
    }

    /// What was typed into a form that the page no longer has.
    fn left_over(&self) -> Option<&str> {
        let forms = [(Action::Reject, "reject"), (Action::Override, "override"), (Action::Refuse, "refuse")];
        let gone = forms.into_iter().filter(|(_, name)| !self.offers(name));
        gone.map(|(action, _)| self.typed_for(action)).find(|typed| !typed.is_empty())
    }

    fn shows(&self, types: &[&str]) -> bool {
        self.offers("download") && self.details.file.media_type.as_deref().is_some_and(|kind| types.contains(&kind))
    }

    fn shows_photo(&self) -> bool {
        self.shows(&PHOTO_TYPES)
    }

    fn shows_pdf(&self) -> bool {
        self.shows(&["application/pdf"])
    }
}

pub async fn show(
    State(api): State<Api>,
    Extension(session): Extension<Session>,
    Id(id): Id,
    Params(paging): Params<Paging>,
    Params(from): Params<Filter>,
    uri: Uri,
) -> Result<Response, Problem> {
    let page = FilePage::load(&api, session, id, from, paging.cursor.as_deref()).await?;
    Ok(render(FilePage { may_reload: may_reload(&uri), ..page }))
}

#[derive(Deserialize)]
pub struct Decided {
    decision: Action,
    revision: i32,
    #[serde(default)]
    reason: String,
    #[serde(default)]
    password: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Accept,
    Reject,
    MarkReviewed,
    Rescan,
    Unlock,
    Override,
    Refuse,
}

impl Action {
    pub async fn take(self, api: &Api, by: &Session, id: Uuid, revision: i32, typed: &str) -> Result<File, Problem> {
        let (db, caller, revision) = (&api.db, &by.caller, Some(revision));
        // A browser sends each line break as two characters, but counts it as one.
        let reason = typed.replace("\r\n", "\n");
        Ok(match self {
            Self::Accept => files::accept(db, id, revision, caller).await?,
            Self::Reject => files::reject(db, id, revision, caller, &reason).await?,
            Self::MarkReviewed => files::mark_reviewed(db, id, revision, caller).await?,
            Self::Rescan => {
                decisions::rescan(State(api.clone()), Caller(caller.clone()), Id(id), IfMatch(revision)).await?
            }
            Self::Unlock => unlock::try_password(api, id, typed, revision, caller, UNLOCK_WAIT).await?,
            Self::Override => files::r#override(db, id, &reason, revision, caller).await?,
            Self::Refuse => files::refuse(db, id, &reason, revision, caller).await?,
        })
    }

    /// Whether the file then needs nothing more from this person.
    fn leads_on(self) -> bool {
        matches!(self, Self::Accept | Self::Reject | Self::Override | Self::Refuse)
    }
}

pub async fn decide(
    State(api): State<Api>,
    Extension(session): Extension<Session>,
    Id(id): Id,
    Params(from): Params<Filter>,
    form: Result<Form<Decided>, FormRejection>,
) -> Result<Response, Problem> {
    let form = submitted(form)?;
    let typed = if form.decision == Action::Unlock { &form.password } else { &form.reason };
    let next = match form.decision.take(&api, &session, id, form.revision, typed).await.map_err(Refusal::from) {
        Ok(_) if from.queue.is_some() && form.decision.leads_on() => {
            format!("{}&done={id}", from.next(&api, &session, Some(id)).await?)
        }
        Ok(_) => format!("/console/files/{id}{}", from.query()),
        Err(refusal) => {
            let (status, page) = (refusal.status, FilePage::load(&api, session, id, from, None).await?);
            return Ok(
                (status, render(FilePage { refusal: Some(refusal), unsent: Some(form), ..page })).into_response()
            );
        }
    };
    Ok(Redirect::to(&next).into_response())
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
