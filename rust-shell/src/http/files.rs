//! Showing and listing files, and waiting for a verdict.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tokio::sync::broadcast::Receiver;
use tokio::time::{Instant, timeout_at};
use uuid::Uuid;

use super::extract::{Caller, Id, Params, Wait};
use super::{Api, Problem};
use crate::db::files::{self, File, Filter, Page};

const FIRST_POLL: Duration = Duration::from_millis(50);
const SLOWEST_POLL: Duration = Duration::from_millis(500);

#[derive(Deserialize)]
pub struct ShowParams {
    #[serde(default)]
    wait: Wait,
}

pub async fn show(
    State(api): State<Api>,
    Caller(caller): Caller,
    Id(id): Id,
    Params(params): Params<ShowParams>,
) -> Result<File, Problem> {
    let settled = api.bells.settled.subscribe();
    let look = || files::show(&api.db, id, &caller);
    Ok(until_final(&api, look().await?, params.wait, settled, look).await)
}

pub async fn list(
    State(api): State<Api>,
    Caller(caller): Caller,
    Params(filter): Params<Filter>,
) -> Result<Json<Page>, Problem> {
    Ok(Json(files::list(&api.db, &filter, &caller).await?))
}

/// Looks again until the file is final or the time is up. `settled` must be older than `file`, or a bell is missed.
pub async fn until_final<Look: Future<Output = sqlx::Result<File>>>(
    api: &Api,
    mut file: File,
    Wait(wait): Wait,
    mut settled: Receiver<Uuid>,
    look: impl Fn() -> Look,
) -> File {
    let deadline = Instant::now() + wait;
    let mut poll = FIRST_POLL;
    while !file.r#final && Instant::now() < deadline && !api.shutdown.is_cancelled() {
        let bell = async { while settled.recv().await.is_ok_and(|id| id != file.id) {} };
        let _ = timeout_at(deadline.min(Instant::now() + poll), bell).await;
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
