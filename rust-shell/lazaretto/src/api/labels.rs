//! Changing a file's name, folder or metadata.

use axum::body::Body;
use axum::extract::State;

use super::extract::{Caller, Id, IfMatch, small_json};
use super::schemas::Changes;
use super::{Api, Problem};
use crate::db::quarantine::files::{self, File};

/// Change a file's name, folder or metadata
#[utoipa::path(
    patch, path = "/v1/files/{id}", tag = "files", params(Id, IfMatch), request_body = Changes,
    responses((status = 200, description = "The file", body = File)),
)]
pub async fn change(
    State(api): State<Api>,
    caller: Caller,
    id: Id,
    revision: IfMatch,
    body: Body,
) -> Result<File, Problem> {
    let changes = small_json(body, r#"{"metadata": {"case": "1042"}}"#).await?;
    Ok(files::change(&api.db, id.0, changes, revision.0, &caller.0).await?)
}
