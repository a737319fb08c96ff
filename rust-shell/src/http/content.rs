//! Serves a file's bytes, each block verified before it is sent.

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures::TryStreamExt;
use serde::Deserialize;
use uuid::Uuid;

use super::extract::{Caller, Id, Params};
use super::headers::{self, Wanted};
use super::{Api, Problem};
use crate::db::{self, files};
use crate::store;
use crate::store::verified::{self, Recorded};

#[derive(Deserialize)]
pub struct ContentParams {
    disposition: Option<Disposition>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Disposition {
    Attachment,
    Inline,
}

pub async fn content(
    State(api): State<Api>,
    Caller(caller): Caller,
    Id(id): Id,
    Params(params): Params<ContentParams>,
    method: Method,
    request_headers: HeaderMap,
) -> Result<Response, Problem> {
    let file = files::open(&api.db, id, method == Method::HEAD, &caller).await?;
    let (size, generation, etag) = (file.size_bytes, file.generation, format!("\"{}\"", file.sha256));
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
    let inline = params.disposition == Some(Disposition::Inline);
    let response_headers = [
        (header::CONTENT_DISPOSITION, headers::disposition(&file.name, &file.media_type, inline)),
        (header::CONTENT_TYPE, file.media_type),
        (header::CONTENT_LENGTH, (range.end - range.start).to_string()),
        (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'".to_owned()),
        (header::ACCEPT_RANGES, "bytes".to_owned()),
        (header::ETAG, etag),
    ];

    let body = match file.object_key {
        None => Body::empty(),
        Some(key) => {
            let recorded = Recorded { key, size, block_digests: file.block_digests.into() };
            match verified::read(&api.store, recorded, range).await {
                // An error in the body makes the server break the connection short of the promised length.
                Ok(blocks) => Body::from_stream(blocks.or_else(move |error| {
                    let api = api.clone();
                    async move { Err(report(&api, id, generation, error).await) }
                })),
                Err(error) => {
                    let error = report(&api, id, generation, error).await;
                    // Bytes that are gone because the file was deleted meanwhile are no damage.
                    return Err(match files::show(&api.db, id, &caller).await {
                        Ok(file) if file.deleted_at.is_some() => {
                            Problem::new(StatusCode::GONE, "file_deleted", "The file was deleted.")
                        }
                        _ => error.into(),
                    });
                }
            }
        }
    };
    Ok((status, response_headers, content_range, body).into_response())
}

async fn report(api: &Api, id: Uuid, generation: i32, error: store::Error) -> store::Error {
    if let store::Error::Unreachable(_) = error {
        return error;
    }
    if let Err(foreign) = api.store.check().await {
        return foreign;
    }
    let blocked = files::report_damage(&api.db, id, generation, matches!(error, store::Error::Missing)).await;
    let unreported = blocked.as_ref().err().map(db::describe);
    tracing::error!(file = %id, %error, blocked = blocked.unwrap_or(false), unreported, "a download was stopped");
    metrics::counter!("lazaretto_damaged_objects_total").increment(1);
    error
}
