//! Streams an upload into the store, and registers it.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures::TryStreamExt;
use serde::Deserialize;
use serde_json::Value;
use utoipa::IntoParams;

use super::extract::{Caller, Meta, Params, Wait, content_length, text_header};
use super::files::until_final;
use super::schemas::{Binary, UploadForm};
use super::shares::Shares;
use super::{Api, Problem, form};
use crate::db::quarantine::files::{self, File, Metadata};
use crate::db::quarantine::uploads::{Admitted, Declared, Registered, Registration};
use crate::store::Writer;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct UploadParams {
    /// The file's own name, without a path
    name: Option<String>,
    /// Your own label for where it belongs
    folder: Option<String>,
    /// The digest that should arrive, in hexadecimal
    sha256: Option<String>,
    /// The number of bytes that should arrive
    #[param(value_type = Option<u64>)]
    size: Option<String>,
    /// The most seconds, up to 60, to hold the answer for a final state
    #[param(value_type = Option<f64>, minimum = 0)]
    #[serde(default)]
    wait: Wait,
    #[serde(skip)]
    metadata: Metadata,
}

/// Upload a file
///
/// `meta.KEY=value`, in the query or as a field of the form, gives it metadata.
#[utoipa::path(
    post, path = "/v1/files", tag = "files",
    params(UploadParams, ("Idempotency-Key" = Option<String>, Header, description = "Makes a retry harmless")),
    request_body(content((Binary = "application/octet-stream"), (UploadForm = "multipart/form-data"))),
    responses((status = 201, description = "The file", body = File)),
)]
pub async fn upload(
    State(api): State<Api>,
    Caller(caller): Caller,
    Params(params): Params<UploadParams>,
    Meta(metadata): Meta,
    request: Request,
) -> Result<Response, Problem> {
    let (file, replayed) = take(&api, &caller, UploadParams { metadata, ..params }, request).await?;
    let replayed = replayed.then_some([(HeaderName::from_static("idempotent-replayed"), "true")]);
    Ok((StatusCode::CREATED, [(header::LOCATION, format!("/v1/files/{}", file.id))], replayed, file).into_response())
}

/// The file, after any wait for its verdict, and whether it had been uploaded before.
pub async fn take(api: &Api, caller: &Value, params: UploadParams, request: Request) -> Result<(File, bool), Problem> {
    let UploadParams { name, folder, sha256, size, wait, mut metadata } = params;
    metadata.retain(|_, value| !value.is_empty());
    let declared = Declared {
        name,
        folder: folder.filter(|folder| !folder.is_empty()),
        sha256,
        size,
        metadata,
        ..Declared::default()
    };
    let settled = api.wakeups.settled.subscribe();
    let shares = Shares::current();
    shares.end_turn();
    // In a task of its own, so that a client which hangs up cannot stop us between the store and the database.
    let receiving = tokio::spawn(receive(api.clone(), shares, caller.clone(), declared, request));
    let (file, replayed) = receiving.await.map_err(Problem::internal)??;

    let id = file.id;
    Ok((until_final(api, file, wait, settled, || files::follow(&api.db, id, caller)).await, replayed))
}

async fn receive(
    api: Api,
    shares: Arc<Shares>,
    caller: Value,
    mut declared: Declared,
    request: Request,
) -> Result<(File, bool), Problem> {
    let headers = request.headers();
    let header = |name| text_header(headers, name).map(|value| value.map(str::to_owned));
    if header("content-encoding")?.is_some_and(|coding| !coding.eq_ignore_ascii_case("identity")) {
        let detail = "Send the file as it is, without a Content-Encoding.";
        return Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "unsupported_encoding", detail));
    }
    declared.idempotency_key = header("idempotency-key")?;
    declared.r#type = header("content-type")?;
    let is_form = declared.r#type.as_ref().is_some_and(|kind| kind.to_lowercase().starts_with("multipart/form-data"));
    let length = content_length(headers);
    // A form's length only says how large its file is at least.
    let size = if is_form {
        length.map(|length| length.saturating_sub(form::OVERHEAD)).filter(|size| *size > 0)
    } else {
        length
    };
    let Admitted { max_bytes, object_key: key } = api.uploads.admit(&declared, size, &caller).await?;
    let limit = max_bytes as u64;

    let _memory = shares.reserve_for_storing(length).await?;
    let mut writer = api.store.writer(key.clone()).await?;
    let copied = match is_form {
        true => form::copy(request, &mut declared, &mut writer, limit).await,
        false => copy(request, &mut writer, limit).await,
    };
    let judged = match copied {
        Ok(()) if writer.size() == 0 || writer.size() > limit => {
            let refusal = api.uploads.admit(&declared, Some(writer.size()), &caller).await.err();
            // With no refusal the limit was raised meanwhile, but the rest of the body is lost all the same.
            Err(refusal.map_or_else(Problem::body_incomplete, Problem::from))
        }
        Ok(()) => api.uploads.reserve(&key).await.map_err(Problem::from),
        other => other,
    };
    if let Err(problem) = judged {
        writer.abandon().await;
        return Err(problem);
    }
    let stored = writer.finish().await?;

    let registered = api.uploads.register(&stored, &declared, &caller).await;
    let unneeded = match &registered {
        Ok(registered) => registered.outcome == Registration::Replayed,
        // Without a clear refusal the row may have been committed, so the database decides.
        Err(error) => crate::db::surely_rolled_back(error),
    };
    if unneeded {
        discard(&api, &key).await;
    }
    let Registered { outcome, file: sqlx::types::Json(file) } = registered?;
    api.wakeups.queued.notify_one();

    let mismatch = |code, detail| {
        Problem::new(StatusCode::UNPROCESSABLE_ENTITY, code, detail).with("file_id", file.id.to_string())
    };
    match outcome {
        Registration::SizeMismatch => {
            Err(mismatch("size_mismatch", format!("{} bytes arrived, not the declared size.", stored.size)))
        }
        Registration::ChecksumMismatch => Err(mismatch(
            "checksum_mismatch",
            format!("What arrived has the SHA-256 {}, not the declared one.", stored.sha256),
        )),
        Registration::Created | Registration::Replayed => Ok((file, outcome == Registration::Replayed)),
    }
}

/// Removes an object that surely has no row. If this fails, the database has it queued for later.
pub async fn discard(api: &Api, key: &str) {
    if let Err(error) = api.store.remove(key).await {
        tracing::warn!(%error, "the bytes of a refused or repeated upload will be removed later");
    }
}

/// Stops once the limit is passed.
async fn copy(request: Request, writer: &mut Writer, limit: u64) -> Result<(), Problem> {
    let mut body = request.into_body().into_data_stream();
    while writer.size() <= limit
        && let Some(chunk) = body.try_next().await.map_err(|_| Problem::body_incomplete())?
    {
        writer.write(chunk).await?;
    }
    Ok(())
}
