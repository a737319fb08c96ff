//! Giving the password of an encrypted file.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

use super::extract::{Caller, Id, IfMatch, Params, Wait, small_json};
use super::files::{ShowParams, until_final};
use super::{Api, Problem};
use crate::db::quarantine::files::{self, File};
use crate::workers::scan::passwords::{self, LONGEST};

#[derive(Deserialize, utoipa::ToSchema)]
struct UnlockBody {
    #[schema(min_length = 1, max_length = 255, format = Password)]
    password: String,
}

/// Scan an encrypted file with its password
#[utoipa::path(
    post, path = "/v1/files/{id}/unlock", tag = "decisions", params(Id, IfMatch, ShowParams), request_body = UnlockBody,
    responses((status = 200, description = "The file. While it is still held, `unlock` says why.", body = File)),
)]
pub async fn unlock(
    State(api): State<Api>,
    Caller(caller): Caller,
    Id(id): Id,
    revision: IfMatch,
    Params(params): Params<ShowParams>,
    body: Body,
) -> Result<File, Problem> {
    // The parser's own complaint could quote the password.
    let body: UnlockBody = small_json(body, "").await.map_err(|_| invalid_password())?;
    try_password(&api, id, &body.password, revision.0, &caller, params.wait).await
}

/// Hands the password to a scanner, and waits for what comes of it.
pub async fn try_password(
    api: &Api,
    id: Uuid,
    password: &str,
    revision: Option<i32>,
    caller: &Value,
    wait: Wait,
) -> Result<File, Problem> {
    if !(1..=LONGEST).contains(&password.len()) {
        return Err(invalid_password());
    }
    let key = files::unlock_key(&api.db, id, caller).await?;
    let sealed = passwords::seal(password, &key.public_key, id).map_err(Problem::internal)?;
    let settled = api.wakeups.settled.subscribe();
    let file = files::unlock(&api.db, id, &key.worker, &sealed, revision, caller).await?;
    api.wakeups.queued.notify_one();
    Ok(until_final(api, file, wait, settled, || files::show(&api.db, id, caller)).await)
}

fn invalid_password() -> Problem {
    let detail = format!(r#"Give a password of 1 to {LONGEST} bytes, like {{"password": "…"}}."#);
    Problem::new(StatusCode::BAD_REQUEST, "invalid_body", detail)
}
