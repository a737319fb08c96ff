//! Receipts, and a tenant's own export.

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::chain::{Attest, Family};
use super::extract::{Caller, Id, Params};
use super::{Api, Problem};
use crate::db::quarantine::proofs;

pub fn router() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(file_receipt)).routes(routes!(event_receipt)).routes(routes!(export))
}

fn json(text: String) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], text).into_response()
}

/// Get a receipt for a file's upload and verdict
#[utoipa::path(
    get, path = "/v1/files/{id}/receipt", tag = "chain", params(Id),
    responses((status = 200, description = "A receipt, which `lazaretto audit` checks", body = Object)),
)]
pub async fn file_receipt(State(api): State<Api>, Caller(caller): Caller, Id(id): Id) -> Result<Response, Problem> {
    Ok(json(proofs::file_receipt(&api.db, id, &caller).await?))
}

/// Get a receipt for one event
#[utoipa::path(
    get, path = "/v1/chain/receipt", tag = "chain", params(Attest),
    responses((status = 200, description = "A receipt, which `lazaretto audit` checks", body = Object)),
)]
async fn event_receipt(
    State(api): State<Api>,
    Caller(caller): Caller,
    Params(Attest { family, event_id }): Params<Attest>,
) -> Result<Response, Problem> {
    Ok(json(proofs::event_receipt(&api.db, &family, event_id, &caller).await?))
}

/// Export the tenant's anchored events, with proof that none is missing
#[utoipa::path(
    get, path = "/v1/chain/{family}/export", tag = "chain", params(Family),
    responses((status = 200, description = "The export", body = String, content_type = "application/x-ndjson")),
)]
async fn export(State(api): State<Api>, Caller(caller): Caller, Family(family): Family) -> Result<Response, Problem> {
    // The first page comes before the status, so that a refusal is an ordinary one.
    let first = proofs::export(&api.db, &family, None, &caller).await?;
    let rest = stream::try_unfold((first.next, api, family, caller), async |(cursor, api, family, caller)| {
        let Some(cursor) = cursor else { return Ok::<_, sqlx::Error>(None) };
        let page = proofs::export(&api.db, &family, Some(&cursor), &caller).await?;
        Ok(Some((page.lines, (page.next, api, family, caller))))
    });
    let body = Body::from_stream(stream::iter([Ok(first.lines)]).chain(rest));
    Ok(([(header::CONTENT_TYPE, "application/x-ndjson")], body).into_response())
}
