//! Accept, reject, rescan, override and delete.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;

use super::extract::{Caller, Id, IfMatch};
use super::{Api, Problem};
use crate::db::files::{self, Decision, File};

const LARGEST_BODY: usize = 64 << 10;

pub async fn accept(State(api): State<Api>, caller: Caller, id: Id, revision: IfMatch) -> Result<File, Problem> {
    Ok(files::decide(&api.db, Decision::Accept, id.0, revision.0, &caller.0).await?)
}

pub async fn reject(State(api): State<Api>, caller: Caller, id: Id, revision: IfMatch) -> Result<File, Problem> {
    Ok(files::decide(&api.db, Decision::Reject, id.0, revision.0, &caller.0).await?)
}

pub async fn rescan(State(api): State<Api>, caller: Caller, id: Id, revision: IfMatch) -> Result<File, Problem> {
    let file = files::decide(&api.db, Decision::Rescan, id.0, revision.0, &caller.0).await?;
    api.bells.queued.notify_one();
    Ok(file)
}

#[derive(Deserialize)]
struct OverrideBody {
    #[serde(default)]
    reason: Option<String>,
}

pub async fn scan_override(
    State(api): State<Api>,
    caller: Caller,
    id: Id,
    revision: IfMatch,
    body: Body,
) -> Result<File, Problem> {
    let invalid = |cause: String| {
        let detail = format!("The body must be JSON of up to 64 KiB, like {{\"reason\": \"…\"}}: {cause}.");
        Problem::new(StatusCode::BAD_REQUEST, "invalid_body", detail)
    };
    let body = axum::body::to_bytes(body, LARGEST_BODY).await.map_err(|error| invalid(error.to_string()))?;
    let OverrideBody { reason } = serde_json::from_slice(&body).map_err(|error| invalid(error.to_string()))?;
    Ok(files::r#override(&api.db, id.0, &reason.unwrap_or_default(), revision.0, &caller.0).await?)
}

pub async fn delete(State(api): State<Api>, caller: Caller, id: Id, revision: IfMatch) -> Result<StatusCode, Problem> {
    files::delete(&api.db, id.0, revision.0, &caller.0).await?;
    Ok(StatusCode::NO_CONTENT)
}
