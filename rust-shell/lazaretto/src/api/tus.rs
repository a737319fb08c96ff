//! tus 1.0, with creation, checksum, termination and expiration.

pub mod headers;
mod parts;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::routing::post;
use sqlx::types::Json;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::extract::{Caller, Id, text_header};
use super::schemas::{Binary, TusVersion};
use super::shares::Shares;
use super::{Api, Problem};
use crate::db::quarantine::uploads::{self, Resumable};

const VERSION: &str = "1.0.0";
const PATCH_TYPE: &str = "application/offset+octet-stream";

pub fn router() -> OpenApiRouter<Api> {
    OpenApiRouter::new()
        .routes(routes!(begin))
        .routes(routes!(offset, append, cancel))
        .route("/v1/uploads/{id}", post(in_place_of))
        .route_layer(middleware::from_fn(insist_on_version))
}

async fn insist_on_version(request: Request, next: Next) -> Result<Response, Problem> {
    if request.headers().get("tus-resumable").is_none_or(|version| version != VERSION) {
        let detail = "Send the header `Tus-Resumable: 1.0.0`.";
        return Err(Problem::new(StatusCode::PRECONDITION_FAILED, "tus_version", detail));
    }
    Ok(next.run(request).await)
}

/// Adds the tus headers. It stands outside the CORS layer, which answers every `OPTIONS` itself.
pub async fn advertise(request: Request, next: Next) -> Response {
    let is_tus = request.uri().path().starts_with("/v1/uploads");
    let mut response = next.run(request).await;
    if !is_tus {
        return response;
    }
    for (name, value) in [
        ("tus-resumable", VERSION),
        ("tus-version", VERSION),
        ("tus-extension", "creation,checksum,termination,expiration"),
        ("tus-checksum-algorithm", "sha1,sha256"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn answer(upload: Resumable, status: StatusCode) -> Response {
    let headers = [
        ("upload-offset", Some(upload.received.to_string())),
        ("upload-length", Some(upload.size_bytes.to_string())),
        ("upload-expires", upload.expires_at.map(|time| time.format("%a, %d %b %Y %T GMT").to_string())),
        ("upload-metadata", upload.metadata),
    ];
    (status, AppendHeaders(headers.into_iter().filter_map(|(name, value)| Some((name, value?))))).into_response()
}

/// Begin a resumable upload
#[utoipa::path(
    post, path = "/v1/uploads", tag = "tus",
    params(
        TusVersion,
        ("Upload-Length" = u64, Header),
        ("Upload-Metadata" = Option<String>, Header, description = "filename, folder, filetype, sha256, meta.KEY"),
    ),
    responses((status = 201, description = "`Location` is the upload's URL, which ends in the file's id")),
)]
async fn begin(State(api): State<Api>, Caller(caller): Caller, request: HeaderMap) -> Result<Response, Problem> {
    let size = headers::number(&request, "Upload-Length")?;
    let metadata = text_header(&request, "upload-metadata")?.filter(|metadata| !metadata.is_empty());
    let declared = headers::declared(metadata.unwrap_or_default())?;
    let upload = uploads::begin(&api.db, size, Json(declared), metadata, &caller).await?;
    let path = format!("/v1/uploads/{}", upload.file_id);
    Ok(([(header::LOCATION, api.public_url(&path).unwrap_or(path))], answer(upload, StatusCode::CREATED))
        .into_response())
}

/// Ask how much has arrived
#[utoipa::path(
    head, path = "/v1/uploads/{id}", tag = "tus", params(Id, TusVersion),
    responses((status = 200, description = "`Upload-Offset` says")),
)]
async fn offset(State(api): State<Api>, Caller(caller): Caller, Id(id): Id) -> Result<Response, Problem> {
    Ok(answer(uploads::status(&api.db, id, &caller).await?, StatusCode::OK))
}

/// Send more bytes
#[utoipa::path(
    patch, path = "/v1/uploads/{id}", tag = "tus",
    params(Id, TusVersion, ("Upload-Offset" = u64, Header), ("Upload-Checksum" = Option<String>, Header)),
    request_body(content = Binary, content_type = "application/offset+octet-stream"),
    responses((status = 204, description = "Stored. The last bytes queue the scan.")),
)]
async fn append(
    State(api): State<Api>,
    Caller(caller): Caller,
    Id(id): Id,
    request: Request,
) -> Result<Response, Problem> {
    if text_header(request.headers(), "content-type")? != Some(PATCH_TYPE) {
        let detail = format!("Send `Content-Type: {PATCH_TYPE}`.");
        return Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "unsupported_content_type", detail));
    }
    // In a task of its own, so that what has arrived is kept when the client hangs up.
    let upload = tokio::spawn(parts::receive(api, Shares::current(), id, caller, request))
        .await
        .map_err(Problem::internal)??;
    Ok(answer(upload, StatusCode::NO_CONTENT))
}

/// Cancel an unfinished upload
#[utoipa::path(
    delete, path = "/v1/uploads/{id}", tag = "tus", params(Id, TusVersion),
    responses((status = 204, description = "Cancelled")),
)]
async fn cancel(State(api): State<Api>, Caller(caller): Caller, Id(id): Id) -> Result<Response, Problem> {
    uploads::cancel(&api.db, id, &caller).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

/// tus lets a client that cannot send `PATCH` or `DELETE` name the method in a header.
async fn in_place_of(api: State<Api>, caller: Caller, id: Id, request: Request) -> Result<Response, Problem> {
    match text_header(request.headers(), "x-http-method-override")? {
        Some("PATCH") => append(api, caller, id, request).await,
        Some("DELETE") => cancel(api, caller, id).await,
        Some("HEAD") => offset(api, caller, id).await,
        _ => Err(Problem::invalid_parameter("A POST here needs X-HTTP-Method-Override: PATCH, DELETE or HEAD.")),
    }
}
