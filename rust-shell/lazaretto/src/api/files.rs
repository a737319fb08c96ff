//! Showing and listing files, and waiting for a verdict.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::broadcast::Receiver;
use tokio::time::{Instant, timeout_at};
use utoipa::IntoParams;
use uuid::Uuid;

use super::extract::{Caller, Id, Params, Wait};
use super::schemas::Downloaders;
use super::{Api, Problem};
use crate::db::quarantine::files::{self, File, Filter, Page, Paging};

const FIRST_POLL: Duration = Duration::from_millis(50);
const SLOWEST_POLL: Duration = Duration::from_millis(500);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ShowParams {
    /// The most seconds, up to 60, to hold the answer for a final state
    #[param(value_type = Option<f64>, minimum = 0)]
    #[serde(default)]
    wait: Wait,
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
#[utoipa::path(
    get, path = "/v1/files", tag = "files", params(Filter),
    responses((status = 200, description = "A page of files", body = Page)),
)]
pub async fn list(
    State(api): State<Api>,
    Caller(caller): Caller,
    Params(filter): Params<Filter>,
) -> Result<Json<Page>, Problem> {
    let Filter { folder, scan_status, review_status, sha256, cursor, limit } = &filter;
    let [folder, scan, review, sha256] = [folder, scan_status, review_status, sha256].map(Option::as_deref);
    Ok(Json(files::list(&api.db, folder, scan, review, sha256, *cursor, *limit, &caller).await?))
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
