//! Searching, attesting and verifying the audit chain.

mod ingest;

use axum::body::Body;
use axum::extract::{FromRequestParts, Path, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::Uuid;

use super::extract::{Caller, Id, Params};
use super::{Api, Problem};

pub fn router() -> Router<Api> {
    Router::new()
        .route("/v1/chain/{family}/events", post(ingest::ingest).get(search))
        .route("/v1/chain/status", get(status))
        .route("/v1/chain/attest", get(attest))
        .route("/v1/chain/verify", post(verify))
        .route("/v1/chain/verify-jobs/{id}", get(job))
        .route("/v1/files/{id}/history", get(history))
}

/// The `{family}` in the path.
struct Family(String);

impl<S: Send + Sync> FromRequestParts<S> for Family {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let family = Path::from_request_parts(parts, state).await;
        family.map(|Path(family)| Self(family)).map_err(|error| Problem::invalid_parameter(error.body_text()))
    }
}

#[derive(Serialize, Deserialize)]
struct Search {
    actor: Option<String>,
    resource: Option<String>,
    r#type: Option<String>,
    since: Option<String>,
    until: Option<String>,
    cursor: Option<String>,
    limit: Option<i32>,
}

async fn search(
    State(api): State<Api>,
    Caller(caller): Caller,
    Family(family): Family,
    Params(search): Params<Search>,
) -> Result<Json<Value>, Problem> {
    let page = sqlx::query_scalar("select quarantine.search_events($1, $2, $3, $4, $5)")
        .bind(family)
        .bind(sqlx::types::Json(&search))
        .bind(&search.cursor)
        .bind(search.limit)
        .bind(caller);
    Ok(Json(page.fetch_one(&api.db).await?))
}

async fn history(State(api): State<Api>, Caller(caller): Caller, Id(id): Id) -> Result<Json<Value>, Problem> {
    Ok(Json(sqlx::query_scalar("select quarantine.history($1, $2)").bind(id).bind(caller).fetch_one(&api.db).await?))
}

#[derive(Deserialize)]
struct StatusOf {
    family: Option<String>,
}

async fn status(
    State(api): State<Api>,
    Caller(caller): Caller,
    Params(StatusOf { family }): Params<StatusOf>,
) -> Result<(StatusCode, Json<Value>), Problem> {
    let read = sqlx::query_scalar("select quarantine.chain_status($1, $2)").bind(family).bind(caller);
    let status: Value = read.fetch_one(&api.db).await?;
    Ok((if status["passing"] == true { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }, Json(status)))
}

#[derive(Deserialize)]
struct Attest {
    family: String,
    event_id: Uuid,
}

async fn attest(
    State(api): State<Api>,
    Caller(caller): Caller,
    Params(Attest { family, event_id }): Params<Attest>,
) -> Result<Json<Value>, Problem> {
    let attest = sqlx::query_scalar("select quarantine.attest_event($1, $2, $3)");
    Ok(Json(attest.bind(family).bind(event_id).bind(caller).fetch_one(&api.db).await?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Verify {
    family: String,
    r#loop: Option<String>,
}

async fn verify(State(api): State<Api>, Caller(caller): Caller, body: Body) -> Result<impl IntoResponse, Problem> {
    let Verify { family, r#loop } = super::extract::small_json(body, r#"{"family": "audit", "loop": "full"}"#).await?;
    let job_id: Uuid = sqlx::query_scalar("select quarantine.verify_chain($1, $2, $3)")
        .bind(family)
        .bind(r#loop.as_deref().unwrap_or("full"))
        .bind(caller)
        .fetch_one(&api.db)
        .await?;
    let poll_url = format!("/v1/chain/verify-jobs/{job_id}");
    let answer = Json(json!({"job_id": job_id, "poll_url": poll_url}));
    Ok((StatusCode::ACCEPTED, [(header::LOCATION, poll_url)], answer))
}

async fn job(State(api): State<Api>, Caller(caller): Caller, Id(id): Id) -> Result<Json<Value>, Problem> {
    Ok(Json(sqlx::query_scalar("select quarantine.verify_job($1, $2)").bind(id).bind(caller).fetch_one(&api.db).await?))
}
