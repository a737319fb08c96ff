//! Accept, reject, rescan, override, refuse and delete.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use serde::Deserialize;

use super::extract::{Caller, Id, IfMatch, Meta, Params, small_json};
use super::{Api, Problem};
use crate::db::quarantine::files::{self, Deleted, File, Filter};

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

#[derive(Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
struct RefuseBody {
    #[schema(value_type = String, required = true, min_length = 1, max_length = 500)]
    reason: Option<String>,
}

/// Refuse a blocked file for good, as a supervisor
#[utoipa::path(
    post, path = "/v1/files/{id}/refuse", tag = "decisions", params(Id, IfMatch), request_body = RefuseBody,
    responses((status = 200, description = "The file", body = File)),
)]
pub async fn refuse(
    State(api): State<Api>,
    caller: Caller,
    id: Id,
    revision: IfMatch,
    body: Body,
) -> Result<File, Problem> {
    let RefuseBody { reason } = small_json(body, r#"{"reason": "…"}"#).await?;
    Ok(files::refuse(&api.db, id.0, &reason.unwrap_or_default(), revision.0, &caller.0).await?)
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

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DryRun {
    /// Nothing is deleted unless this is `false`
    dry_run: Option<bool>,
}

/// Delete the files that match a filter, or count them
///
/// It takes the filters of the list, `meta.KEY=value` among them, and up to 1000 files a request.
#[utoipa::path(
    delete, path = "/v1/files", tag = "decisions", params(Filter, DryRun),
    responses((status = 200, description = "What was deleted, or would be", body = Deleted)),
)]
pub async fn delete_matching(
    State(api): State<Api>,
    Caller(caller): Caller,
    Meta(metadata): Meta,
    uri: Uri,
) -> Result<Json<Deleted>, Problem> {
    // Here an empty value counts, since a filter that fell away would delete more.
    let Params::<Filter>(filter) = Params::read(&uri, |key, _| key != "dry_run")?;
    let Params(DryRun { dry_run }) = Params::read(&uri, |key, _| key == "dry_run")?;
    let (wanted, dry_run) = (filter.with(&metadata), dry_run != Some(false));
    Ok(Json(files::delete_matching(&api.db, wanted, dry_run, filter.cursor, filter.limit, &caller).await?))
}
