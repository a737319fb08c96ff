//! What lets a browser upload and download directly: tickets, links and CORS.

use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer, ExposeHeaders};
use utoipa::ToSchema;

use super::extract::{Caller, Id, small_json, text_header};
use super::schemas::Ticket;
use super::{Api, Problem};
use crate::db::quarantine::callers;

/// No credentials are allowed, so a page needs a ticket or a link to do anything. The console is never shared.
pub fn cors(origins: &[String]) -> CorsLayer {
    let origins = origins.to_vec();
    CorsLayer::new()
        .allow_origin(AllowOrigin::predicate(move |origin, request| {
            request.uri.path().starts_with("/v1/") && origins.iter().any(|listed| origin == listed)
        }))
        .allow_methods([Method::GET, Method::HEAD, Method::POST, Method::PATCH, Method::DELETE])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers(ExposeHeaders::any())
        .max_age(Duration::from_secs(600))
}

#[derive(Serialize, Deserialize, ToSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct TicketRequest {
    /// The one folder that it uploads to
    #[arg(long)]
    folder: String,
    /// The most bytes in a file [default: the upload limit]
    #[arg(long)]
    max_bytes: Option<i64>,
    /// The detected types that it takes, such as application/pdf or image/* [default: all]
    #[arg(long, value_delimiter = ',')]
    types: Option<Vec<String>>,
    /// How many files it takes, up to 1000 [default: 1]
    #[arg(long)]
    max_files: Option<i32>,
    /// The metadata that its files get. Their uploader can add none
    #[arg(skip)]
    #[schema(value_type = Option<std::collections::BTreeMap<String, String>>)]
    pub metadata: Option<Value>,
    /// How many seconds it works, up to a day [default: 900]
    #[arg(long)]
    expires_in: Option<i32>,
}

/// Mint a ticket with which a browser can upload
#[utoipa::path(
    post, path = "/v1/upload-tickets", tag = "browsers", request_body = TicketRequest,
    responses((status = 201, description = "The ticket", body = Ticket)),
)]
pub async fn create_ticket(
    State(api): State<Api>,
    Caller(caller): Caller,
    body: Body,
) -> Result<(StatusCode, Json<Value>), Problem> {
    let TicketRequest { folder, max_bytes, types, max_files, metadata, expires_in } =
        small_json(body, r#"{"folder": "case-1042"}"#).await?;
    let ticket =
        callers::create_ticket(&api.db, &folder, max_bytes, types, max_files, expires_in, &caller, metadata).await?;
    Ok((StatusCode::CREATED, Json(ticket)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct LinkRequest {
    /// How many seconds it works, up to an hour [default: 300]
    expires_in: Option<i32>,
}

#[derive(Serialize, ToSchema)]
pub struct Link {
    url: String,
    expires_at: String,
}

/// Mint a short-lived link to a viewable file
#[utoipa::path(
    post, path = "/v1/files/{id}/links", tag = "browsers", params(Id), request_body = Option<LinkRequest>,
    responses((status = 201, description = "The link", body = Link)),
)]
pub async fn create_link(
    State(api): State<Api>,
    Caller(caller): Caller,
    Id(id): Id,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, Json<Link>), Problem> {
    let LinkRequest { expires_in } = small_json(body, r#"{"expires_in": 300}"#).await?;
    let origin = text_header(&headers, "host")?.map(|host| format!("http://{host}")).unwrap_or_default();
    let callers::Link { secret, expires_at } = callers::create_link(&api.db, id, expires_in, &caller).await?;
    let path = format!("/v1/links/{secret}");
    Ok((StatusCode::CREATED, Json(Link { url: api.public_url(&path).unwrap_or(origin + &path), expires_at })))
}
