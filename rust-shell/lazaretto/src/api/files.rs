//! Showing and listing files, and waiting for a verdict.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::broadcast::Receiver;
use tokio::time::{Instant, timeout_at};
use utoipa::IntoParams;
use uuid::Uuid;

use super::csv::{self, FormatParams};
use super::extract::{Caller, Id, Meta, Params, Wait};
use super::schemas::Downloaders;
use super::{Api, Problem};
use crate::db::quarantine::files::{self, File, Filter, Page, Paging};

const CSV_COLUMNS: [&str; 15] = [
    "id",
    "created_at",
    "folder",
    "name",
    "metadata",
    "size_bytes",
    "sha256",
    "media_type",
    "upload_state",
    "scan_status",
    "reason",
    "viewable",
    "review_status",
    "uploaded_by",
    "expires_at",
];
const FIRST_POLL: Duration = Duration::from_millis(50);
const SLOWEST_POLL: Duration = Duration::from_millis(500);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ShowParams {
    /// The most seconds, up to 60, to hold the answer for a final state
    #[param(value_type = Option<f64>, minimum = 0)]
    #[serde(default)]
    pub wait: Wait,
}

/// Show a file
#[utoipa::path(
    get, path = "/v1/files/{id}", tag = "files", params(Id, ShowParams),
    responses((status = 200, description = "The file", body = File)),
)]
pub async fn show(
    State(api): State<Api>,
    Caller(caller): Caller,
    Id(id): Id,
    Params(params): Params<ShowParams>,
) -> Result<File, Problem> {
    let settled = api.wakeups.settled.subscribe();
    let look = || files::show(&api.db, id, &caller);
    Ok(until_final(&api, look().await?, params.wait, settled, look).await)
}

/// List files, newest first
///
/// `meta.KEY=value` lists only files with that metadata, and may be given for several keys.
#[utoipa::path(
    get, path = "/v1/files", tag = "files", params(Filter, FormatParams),
    responses((
        status = 200, description = "A page of files, by default 50",
        content((Page = "application/json"), (String = "text/csv")),
    )),
)]
pub async fn list(
    State(api): State<Api>,
    Caller(caller): Caller,
    Meta(metadata): Meta,
    uri: Uri,
) -> Result<Response, Problem> {
    let Params::<Filter>(filter) = Params::read(&uri, |key, value| {
        ["folder", "name", "uploaded_by"].contains(&key) || key != "format" && !value.is_empty()
    })?;
    let wanted = filter.with(&metadata);
    if !csv::is_wanted(&uri)? {
        return Ok(Json(files::list(&api.db, wanted, filter.cursor, filter.limit, &caller).await?).into_response());
    }
    csv::export("files", &CSV_COLUMNS, move |cursor| {
        let (db, wanted, caller) = (api.db.clone(), wanted.clone(), caller.clone());
        let cursor = cursor.and_then(|cursor| cursor.parse().ok()).or(filter.cursor);
        async move { Ok(serde_json::json!(files::list(&db, wanted, cursor, csv::PAGE, &caller).await?)) }
    })
    .await
}

/// List the parts inside a file
#[utoipa::path(
    get, path = "/v1/files/{id}/contents", tag = "files", params(Id, Paging),
    responses((status = 200, description = "A page of its parts, with those of note first", body = files::Contents)),
)]
pub async fn contents(
    State(api): State<Api>,
    Caller(caller): Caller,
    Id(id): Id,
    Params(paging): Params<Paging>,
) -> Result<Json<Value>, Problem> {
    Ok(Json(files::contents(&api.db, id, &caller, paging.cursor, paging.limit).await?))
}

/// List who has downloaded a file
#[utoipa::path(
    get, path = "/v1/files/{id}/downloaders", tag = "files", params(Id, Paging),
    responses((status = 200, description = "A page with one item for each actor", body = Downloaders)),
)]
pub async fn downloaders(
    State(api): State<Api>,
    Caller(caller): Caller,
    Id(id): Id,
    Params(paging): Params<Paging>,
) -> Result<Json<Value>, Problem> {
    Ok(Json(files::downloaders(&api.db, id, &caller, paging.cursor, paging.limit).await?))
}

/// Looks again until the file is final or the time is up. Subscribe `settled` before reading `file`.
pub async fn until_final<Look: Future<Output = sqlx::Result<File>>>(
    api: &Api,
    mut file: File,
    Wait(wait): Wait,
    mut settled: Receiver<Arc<[Uuid]>>,
    look: impl Fn() -> Look,
) -> File {
    let deadline = Instant::now() + wait;
    let mut poll = FIRST_POLL;
    while !file.r#final && Instant::now() < deadline && !api.shutdown.is_cancelled() {
        let woken = async { while settled.recv().await.is_ok_and(|ids| !ids.contains(&file.id)) {} };
        let _ = timeout_at(deadline.min(Instant::now() + poll), woken).await;
        poll = SLOWEST_POLL.min(poll * 2);
        // What we have is still a true answer, and an upload must not seem to have failed after it was registered.
        let Ok(latest) = look().await else { break };
        file = latest;
    }
    file
}

impl IntoResponse for File {
    fn into_response(self) -> Response {
        ([(header::ETAG, format!("\"{}\"", self.revision))], Json(self)).into_response()
    }
}
