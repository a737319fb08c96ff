//! Searching, attesting and verifying the audit chain.

pub mod batch;
mod ingest;

use axum::Json;
use axum::body::Body;
use axum::extract::{FromRequestParts, Path, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use uuid::Uuid;

use super::csv::{self, FormatParams};
use super::extract::{Caller, Id, Params};
use super::schemas::{Attestation, ChainStatus, Events, Job, QueuedJob};
use super::{Api, Problem};
use crate::db::quarantine::events;
use crate::db::quarantine::files::{self, Paging};

pub fn router() -> OpenApiRouter<Api> {
    OpenApiRouter::new()
        .routes(routes!(ingest::ingest, search))
        .routes(routes!(status))
        .routes(routes!(attest))
        .routes(routes!(verify))
        .routes(routes!(job))
        .routes(routes!(history))
}

/// The `{family}` in the path.
#[derive(IntoParams)]
#[into_params(names("family"), parameter_in = Path)]
pub(super) struct Family(#[param(example = "audit")] pub String);

impl<S: Send + Sync> FromRequestParts<S> for Family {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let family = Path::from_request_parts(parts, state).await;
        family.map(|Path(family)| Self(family)).map_err(|error| Problem::invalid_parameter(error.body_text()))
    }
}

#[derive(Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Search {
    actor: Option<String>,
    resource: Option<String>,
    r#type: Option<String>,
    since: Option<String>,
    until: Option<String>,
    cursor: Option<String>,
    limit: Option<i32>,
}

/// Search the tenant's events, newest first
#[utoipa::path(
    get, path = "/v1/chain/{family}/events", tag = "chain", params(Family, Search, FormatParams),
    responses((
        status = 200, description = "A page of events", content((Events = "application/json"), (String = "text/csv")),
    )),
)]
async fn search(
    State(api): State<Api>,
    Caller(caller): Caller,
    Family(family): Family,
    Params(search): Params<Search>,
    uri: Uri,
) -> Result<Response, Problem> {
    if csv::is_wanted(&uri)? {
        return search_as_csv(api, family, json!(search), caller).await;
    }
    let page =
        events::search::<Value>(&api.db, &family, json!(search), search.cursor.as_deref(), search.limit, &caller);
    Ok(Json(page.await?).into_response())
}

pub async fn search_as_csv(api: Api, family: String, filter: Value, caller: Value) -> Result<Response, Problem> {
    let columns =
        &["occurred_at", "type", "actor", "resource", "event_id", "received_at", "submitter", "anchored", "payload"];
    csv::export("events", columns, move |cursor| {
        let (db, family, filter, caller) = (api.db.clone(), family.clone(), filter.clone(), caller.clone());
        async move { events::search(&db, &family, filter, cursor.as_deref(), csv::PAGE, &caller).await }
    })
    .await
}

/// List a file's events, oldest first
#[utoipa::path(
    get, path = "/v1/files/{id}/history", tag = "chain", params(Id, Paging),
    responses((status = 200, description = "A page of its events", body = Events)),
)]
async fn history(
    State(api): State<Api>,
    Caller(caller): Caller,
    Id(id): Id,
    Params(paging): Params<Paging>,
) -> Result<Json<Value>, Problem> {
    Ok(Json(files::history(&api.db, id, &caller, paging.cursor, paging.limit).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct StatusOf {
    family: Option<String>,
}

/// Show whether the chain can be trusted
#[utoipa::path(
    get, path = "/v1/chain/status", tag = "chain", params(StatusOf),
    responses(
        (status = 200, description = "Healthy or verifying", body = ChainStatus),
        (status = 503, description = "Any other status", body = ChainStatus),
    ),
)]
async fn status(
    State(api): State<Api>,
    Caller(caller): Caller,
    Params(StatusOf { family }): Params<StatusOf>,
) -> Result<(StatusCode, Json<Value>), Problem> {
    let status = events::chain_status(&api.db, family.as_deref(), &caller).await?;
    Ok((if status["passing"] == true { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }, Json(status)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Attest {
    pub family: String,
    pub event_id: Uuid,
}

/// Prove that an event is verified and anchored
#[utoipa::path(
    get, path = "/v1/chain/attest", tag = "chain", params(Attest),
    responses((status = 200, description = "Its position, hash and anchor", body = Attestation)),
)]
async fn attest(
    State(api): State<Api>,
    Caller(caller): Caller,
    Params(Attest { family, event_id }): Params<Attest>,
) -> Result<Json<Value>, Problem> {
    Ok(Json(events::attest(&api.db, &family, event_id, &caller).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Verify {
    #[schema(example = "audit")]
    family: String,
    /// tail, scrub or full
    r#loop: Option<String>,
}

/// Ask for a verification
#[utoipa::path(
    post, path = "/v1/chain/verify", tag = "chain", request_body = Verify,
    responses((status = 202, description = "Queued", body = QueuedJob)),
)]
async fn verify(State(api): State<Api>, Caller(caller): Caller, body: Body) -> Result<impl IntoResponse, Problem> {
    let Verify { family, r#loop } = super::extract::small_json(body, r#"{"family": "audit", "loop": "full"}"#).await?;
    let job_id = events::verify(&api.db, &family, r#loop.as_deref().unwrap_or("full"), &caller).await?;
    let poll_url = format!("/v1/chain/verify-jobs/{job_id}");
    let answer = Json(json!({"job_id": job_id, "poll_url": poll_url}));
    Ok((StatusCode::ACCEPTED, [(header::LOCATION, poll_url)], answer))
}

/// Follow a verification
#[utoipa::path(
    get, path = "/v1/chain/verify-jobs/{id}", tag = "chain", params(Id),
    responses((status = 200, description = "The job", body = Job)),
)]
async fn job(State(api): State<Api>, Caller(caller): Caller, Id(id): Id) -> Result<Json<Value>, Problem> {
    Ok(Json(events::verify_job(&api.db, id, &caller).await?))
}
