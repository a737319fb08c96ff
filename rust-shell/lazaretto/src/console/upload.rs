//! The page for trying an upload.

use askama::Template;
use axum::Extension;
use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, Multipart, Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, TryStreamExt, stream};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use super::files::to_file;
use super::{Refusal, Session, render, words};
use crate::api::extract::Params;
use crate::api::{Api, Problem, upload};
use crate::db::quarantine::uploads::Declared;

pub const PATH: &str = "/console/upload";
/// Enough of an upload form to hold its first field, the folder.
const FORM_HEAD: usize = 4 << 10;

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
        let limit = api.uploads.admit(&Declared::default(), None, &session.caller).await?.max_bytes as u64;
        if !session.may("upload") {
            return Err(Problem::new(StatusCode::FORBIDDEN, "folder_forbidden", "No folder is open to this person."));
        }
        Ok(Self { session: Some(session), limit, refusal: None, folder: String::new() })
    }
}

#[derive(Deserialize)]
pub struct Typed {
    #[serde(default)]
    folder: String,
}

pub async fn form(
    State(api): State<Api>,
    Extension(session): Extension<Session>,
    Params(Typed { folder }): Params<Typed>,
) -> Result<Response, Problem> {
    Ok(render(UploadPage { folder, ..UploadPage::load(&api, session).await? }))
}

/// The address of the form, with the folder of this upload filled in.
pub async fn form_for(request: Request) -> String {
    let Ok((head, _)) = read_ahead(request).await else { return PATH.into() };
    let folder = folder_in(head).await.unwrap_or_default();
    // With its dots encoded, a folder cannot look like a step up in the path.
    format!("{PATH}?folder={}", utf8_percent_encode(&folder, NON_ALPHANUMERIC))
}

pub async fn send(
    State(api): State<Api>,
    Extension(session): Extension<Session>,
    Params(params): Params<upload::UploadParams>,
    request: Request,
) -> Result<Response, Problem> {
    let (head, request) = read_ahead(request).await?;
    match upload::take(&api, &session.caller, params, request).await.map_err(Refusal::from) {
        Ok((file, _)) => Ok(to_file(file.id)),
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
