//! Serves a file's bytes, each block verified before it is sent.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::rejection::RawPathParamsRejection;
use axum::extract::{RawPathParams, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures::TryStreamExt;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::extract::{Caller, Id, Params};
use super::headers::{self, Wanted};
use super::schemas::Binary;
use super::shares::{self, Shares};
use super::{Api, Problem};
use crate::db::quarantine::files::Opened;
use crate::db::{self, quarantine::files};
use crate::store;
use crate::store::verified::{self, Recorded};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ContentParams {
    /// `inline` is honoured for PDF and photos only
    #[param(inline)]
    disposition: Option<Disposition>,
}

#[derive(Deserialize, PartialEq, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Disposition {
    Attachment,
    Inline,
}

/// Download a viewable file
#[utoipa::path(
    get, path = "/v1/files/{id}/content", tag = "files",
    params(Id, ContentParams, ("Range" = Option<String>, Header, example = "bytes=0-1023")),
    responses(
        (status = 200, description = "The bytes that were scanned", body = Binary, content_type = "*/*"),
        (status = 206, description = "The range of them", body = Binary, content_type = "*/*"),
    ),
)]
pub async fn content(
    State(api): State<Api>,
    Caller(caller): Caller,
    Id(id): Id,
    Params(params): Params<ContentParams>,
    method: Method,
    request_headers: HeaderMap,
) -> Result<Response, Problem> {
    let open = |headers_only| files::open(&api.db, id, headers_only, &caller);
    serve(&api, open, (Some(id), &caller), params, method, request_headers).await
}

/// Download a file through a link, with no key
#[utoipa::path(
    get, path = "/v1/links/{secret}", tag = "browsers", security(()), params(("secret" = String, Path), ContentParams),
    responses((status = "2XX", description = "As for a file's content", body = Binary, content_type = "*/*")),
)]
pub async fn linked(
    State(api): State<Api>,
    path: Result<RawPathParams, RawPathParamsRejection>,
    Params(params): Params<ContentParams>,
    method: Method,
    request_headers: HeaderMap,
) -> Result<Response, Problem> {
    let digest = Sha256::digest(path.iter().flatten().next().map_or("", |(_, secret)| secret));
    let link = serde_json::json!({"link": hex::encode(digest)});
    Shares::enter(&api, &link).await?;
    let open = |headers_only| files::open_link(&api.db, &digest, headers_only);
    serve(&api, open, (None, &link), params, method, request_headers).await
}

async fn serve<Open: Future<Output = sqlx::Result<Opened>>>(
    api: &Api,
    open: impl Fn(bool) -> Open,
    (id, credential): (Option<Uuid>, &serde_json::Value),
    params: ContentParams,
    method: Method,
    request_headers: HeaderMap,
) -> Result<Response, Problem> {
    let shares = Shares::current();
    let open = |headers_only| shares.in_turn(open(headers_only));
    // Opening a file records a download. So memory and the range are checked first, since either may be refused.
    let mut reserved = shares.reserve_outgoing(if method == Method::HEAD { 0 } else { store::BLOCK }).await?;
    let ranged = request_headers.contains_key(header::RANGE);
    let opened = open(ranged || method == Method::HEAD).await;
    if opened.as_ref().is_err_and(|problem| problem.code() == "file_blocked") && method != Method::HEAD {
        shares.in_turn(files::record_refused_download(&api.db, id, credential)).await?;
    }
    let mut file = opened?;
    let (size, etag) = (file.size_bytes as u64, format!("\"{}\"", file.sha256));
    let (status, range, content_range) = match headers::wanted(&request_headers, size, &etag) {
        Wanted::Whole => (StatusCode::OK, 0..size, None),
        Wanted::Part(range) => {
            let content_range = format!("bytes {}-{}/{size}", range.start, range.end - 1);
            (StatusCode::PARTIAL_CONTENT, range, Some([(header::CONTENT_RANGE, content_range)]))
        }
        Wanted::Unsatisfiable => {
            let detail = format!("The range lies outside the file's {size} bytes.");
            let problem = Problem::new(StatusCode::RANGE_NOT_SATISFIABLE, "range_not_satisfiable", detail);
            return Ok(([(header::CONTENT_RANGE, format!("bytes */{size}"))], problem).into_response());
        }
    };
    if ranged && method != Method::HEAD {
        file = open(false).await?;
    }
    let inline = params.disposition == Some(Disposition::Inline);
    let response_headers = [
        (header::CONTENT_DISPOSITION, headers::disposition(&file.name, &file.media_type, inline)),
        (header::CONTENT_SECURITY_POLICY, headers::content_policy(&file.media_type, inline).to_owned()),
        (header::CONTENT_TYPE, file.media_type),
        (header::CONTENT_LENGTH, (range.end - range.start).to_string()),
        (header::REFERRER_POLICY, "no-referrer".to_owned()),
        (header::ACCEPT_RANGES, "bytes".to_owned()),
        (header::ETAG, etag),
    ];
    let Some(key) = file.object_key else { return Ok((status, response_headers, content_range, ()).into_response()) };

    let damage = Damage { api: api.clone(), id: file.file_id, key: key.clone(), generation: file.generation };
    let recorded = Recorded { key, size, block_digests: file.block_digests.into() };
    let ample = reserved.resize(verified::ample_memory(size) + shares::OVERHEAD);
    match verified::read(&api.store, recorded, range, ample).await {
        Ok(blocks) => {
            // An error in the body makes the server break the connection short of the promised length.
            let body = Body::from_stream(blocks.or_else(move |error| {
                let damage = damage.clone();
                async move { Err(damage.report(error).await.0) }
            }));
            Ok((status, response_headers, content_range, shares::holding(body, Arc::new(reserved))).into_response())
        }
        Err(error) => match damage.report(error).await {
            (error @ store::Error::Unreachable(_), _) | (error, true) => Err(error.into()),
            // The file was deleted or blocked meanwhile, which is the better answer.
            (error, false) => Err(open(true).await.err().unwrap_or_else(|| error.into())),
        },
    }
}

#[derive(Clone)]
struct Damage {
    api: Api,
    id: Uuid,
    key: String,
    generation: i32,
}

impl Damage {
    /// What really went wrong, and whether the file was blocked for it.
    async fn report(&self, error: store::Error) -> (store::Error, bool) {
        if let store::Error::Unreachable(_) = error {
            return (error, false);
        }
        if let Err(foreign) = self.api.store.check().await {
            return (foreign, false);
        }
        let missing = matches!(error, store::Error::Missing);
        let reported = files::report_damage(&self.api.db, &self.key, self.generation, missing).await;
        let (unreported, blocked) = (reported.as_ref().err().map(db::describe), reported.unwrap_or(false));
        tracing::error!(file = %self.id, %error, blocked, unreported, "a download was stopped");
        metrics::counter!("lazaretto_damaged_objects_total").increment(u64::from(blocked));
        (error, blocked)
    }
}
