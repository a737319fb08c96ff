//! Accept, reject, rescan, override and delete.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;

use super::extract::{Caller, Id, IfMatch, small_json};
use super::{Api, Problem};
use crate::db::files::{self, Decision, File};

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
    let OverrideBody { reason } = small_json(body, r#"{"reason": "…"}"#).await?;
    Ok(files::r#override(&api.db, id.0, &reason.unwrap_or_default(), revision.0, &caller.0).await?)
}

pub async fn delete(State(api): State<Api>, caller: Caller, id: Id, revision: IfMatch) -> Result<StatusCode, Problem> {
    files::delete(&api.db, id.0, revision.0, &caller.0).await?;
    Ok(StatusCode::NO_CONTENT)
}
