//! Reads a multipart form with one file part, and optionally the fields name, folder, size, sha256 and meta.KEY.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use axum::body::Body;
use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::{StatusCode, header};
use futures::{StreamExt, stream};

use super::Problem;
use super::extract::META;
use super::headers::own_name;
use crate::db::quarantine::uploads::Declared;
use crate::store::Writer;

/// The most that a form may hold besides its file.
pub const OVERHEAD: u64 = 256 << 10;

/// Copies the file part, and stops once the limit is passed. Labels from the query win over those in the form.
pub async fn copy(request: Request, declared: &mut Declared, writer: &mut Writer, limit: u64) -> Result<(), Problem> {
    let file_bytes = Arc::new(AtomicU64::new(0));
    let request = request.map(|body| bound_overhead(body, file_bytes.clone()));
    let mut form = Multipart::from_request(request, &()).await.map_err(|error| broken(&error.body_text()))?;

    let mut file_name = None;
    while let Some(mut field) = form.next_field().await.map_err(unreadable)? {
        if field.file_name().is_some() || field.name() == Some("file") {
            let mut next = field.chunk().await.map_err(unreadable)?;
            // This is how a browser sends a file input that was left empty.
            if field.file_name() == Some("") && next.as_ref().is_none_or(|chunk| chunk.is_empty()) {
                continue;
            }
            if file_name.replace(name_of(&field)?).is_some() {
                let detail = "The form has a second file. Send one file a request.";
                return Err(Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "too_many_files", detail));
            }
            declared.r#type = field.content_type().map(str::to_owned);
            while let Some(chunk) = next {
                file_bytes.fetch_add(chunk.len() as u64, Relaxed);
                writer.write(chunk).await?;
                if writer.size() > limit {
                    return Ok(());
                }
                next = field.chunk().await.map_err(unreadable)?;
            }
            continue;
        }
        let (key, mut pair) = (field.name().and_then(|name| name.strip_prefix(META)).map(str::to_owned), None);
        let label = match field.name() {
            Some("name") => &mut declared.name,
            Some("folder") => &mut declared.folder,
            Some("size") => &mut declared.size,
            Some("sha256") => &mut declared.sha256,
            _ if key.is_some() => &mut pair,
            _ => continue,
        };
        let value = field.bytes().await.map_err(unreadable)?;
        let value = String::from_utf8(value.into()).map_err(|_| broken("a field is not UTF-8"))?;
        *label = label.take().or((!value.is_empty()).then_some(value));
        if let Some((key, value)) = key.zip(pair) {
            declared.metadata.entry(key).or_insert(value);
        }
    }

    let file_name = file_name.ok_or_else(|| {
        Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "file_part_missing", "The form has no file part.")
    })?;
    declared.name = declared.name.take().or(file_name);
    Ok(())
}

/// The parser buffers all that it can get, and all that precedes a boundary. So it is given one chunk at a time, and
/// only so much beyond the file's own bytes.
fn bound_overhead(body: Body, file_bytes: Arc<AtomicU64>) -> Body {
    let mut received = 0;
    Body::from_stream(body.into_data_stream().flat_map(move |chunk| {
        let within_bound = received - file_bytes.load(Relaxed) <= OVERHEAD;
        received += chunk.as_ref().map_or(0, |chunk| chunk.len() as u64);
        let chunk = if within_bound { chunk } else { Err(axum::Error::new("over the bound")) };
        let pause = stream::once(tokio::task::yield_now()).filter_map(async |()| None);
        stream::iter([chunk]).chain(pause)
    }))
}

/// Browsers write a quote or a line break in a name as `%22`, `%0D` or `%0A`. Some libraries send `filename*`.
fn name_of(field: &Field<'_>) -> Result<Option<String>, Problem> {
    let disposition = field.headers().get(header::CONTENT_DISPOSITION).map_or(&[][..], |value| value.as_bytes());
    let disposition = std::str::from_utf8(disposition).map_err(|_| broken("the file's name is not UTF-8"))?;
    let extended =
        disposition.rsplit_once('"').map_or(disposition, |(_, unquoted)| unquoted).split(';').find_map(|part| {
            let (charset, encoded) = part.trim().strip_prefix("filename*=")?.split_once("''")?;
            let name = percent_encoding::percent_decode_str(encoded).decode_utf8().ok()?;
            charset.eq_ignore_ascii_case("utf-8").then(|| name.into_owned())
        });
    let plain = field.file_name().map(|name| name.replace("%22", "\"").replace("%0D", "\r").replace("%0A", "\n"));
    Ok(extended.or(plain).as_deref().and_then(own_name))
}

fn unreadable(error: MultipartError) -> Problem {
    match error.status() {
        StatusCode::BAD_REQUEST => broken(&error.body_text()),
        _ => broken("it was cut off, or holds more than 256 KiB besides its file"),
    }
}

fn broken(cause: &str) -> Problem {
    Problem::new(StatusCode::BAD_REQUEST, "invalid_form", format!("The multipart form is broken: {cause}."))
}
