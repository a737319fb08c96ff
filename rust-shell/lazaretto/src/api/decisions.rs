//! Accept, reject, rescan, override and delete.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;

use super::extract::{Caller, Id, IfMatch, small_json};
use super::{Api, Problem};
use crate::db::quarantine::files::{self, File};

/// Accept the document in a viewable file
#[utoipa::path(
    post, path = "/v1/files/{id}/accept", tag = "decisions", params(Id, IfMatch),
    responses((status = 200, description = "The file", body = File)),
)]
pub async fn accept(State(api): State<Api>, caller: Caller, id: Id, revision: IfMatch) -> Result<File, Problem> {
    Ok(files::accept(&api.db, id.0, revision.0, &caller.0).await?)
}

#[derive(Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
struct RejectBody {
    #[schema(max_length = 500)]
    reason: Option<String>,
}

/// Reject the document in a viewable file
#[utoipa::path(
    post, path = "/v1/files/{id}/reject", tag = "decisions", params(Id, IfMatch),
    request_body = Option<RejectBody>,
    responses((status = 200, description = "The file", body = File)),
)]
pub async fn reject(
    State(api): State<Api>,
    caller: Caller,
    id: Id,
    revision: IfMatch,
    body: Body,
) -> Result<File, Problem> {
    let body: Option<RejectBody> = small_json(body, r#"{"reason": "…"}"#).await?;
    let reason = body.and_then(|body| body.reason).unwrap_or_default();
    Ok(files::reject(&api.db, id.0, revision.0, &caller.0, &reason).await?)
}

/// Scan a file again
#[utoipa::path(
    post, path = "/v1/files/{id}/rescan", tag = "decisions", params(Id, IfMatch),
    responses((status = 200, description = "The file", body = File)),
)]
pub async fn rescan(State(api): State<Api>, caller: Caller, id: Id, revision: IfMatch) -> Result<File, Problem> {
    let file = files::rescan(&api.db, id.0, revision.0, &caller.0).await?;
    api.wakeups.queued.notify_one();
    Ok(file)
}

#[derive(Deserialize, utoipa::ToSchema)]
struct OverrideBody {
    #[schema(value_type = String, required = true, min_length = 8, max_length = 500)]
    #[serde(default)]
    reason: Option<String>,
}

/// Release a skipped file, as a supervisor
#[utoipa::path(
    post, path = "/v1/files/{id}/scan-override", tag = "decisions", params(Id, IfMatch), request_body = OverrideBody,
    responses((status = 200, description = "The file", body = File)),
)]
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

/// Delete a file's bytes and labels
#[utoipa::path(
    delete, path = "/v1/files/{id}", tag = "decisions", params(Id, IfMatch),
    responses((status = 204, description = "Deleted, now or before")),
)]
pub async fn delete(State(api): State<Api>, caller: Caller, id: Id, revision: IfMatch) -> Result<StatusCode, Problem> {
    files::delete(&api.db, id.0, revision.0, &caller.0).await?;
    Ok(StatusCode::NO_CONTENT)
}
