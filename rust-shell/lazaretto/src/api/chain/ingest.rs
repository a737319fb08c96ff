//! Takes an application's events, all or nothing.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use futures::TryStreamExt;
use serde_json::{Value, json};
use uuid::Uuid;

use super::Family;
use super::batch::{BadInput, Batch};
use crate::api::budget::Reserved;
use crate::api::extract::{Caller, content_length};
use crate::api::schemas::{EventIds, NewEvent};
use crate::api::shares::Shares;
use crate::api::{Api, Problem};
use crate::db::quarantine::events;

const LARGEST_BODY: u64 = 8 << 20;
/// Up to this size, reading a stranger's body costs less than asking the database who they are.
const SMALL_BODY: u64 = 64 << 10;

/// Log one event, an array of them, or NDJSON: all or nothing
#[utoipa::path(
    post, path = "/v1/chain/{family}/events", tag = "chain", params(Family), request_body = NewEvent,
    responses((status = 202, description = "Accepted and durable", body = EventIds)),
)]
pub(super) async fn ingest(
    State(api): State<Api>,
    Caller(caller): Caller,
    Family(family): Family,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, Json<Value>), Problem> {
    let admit = async || log(&api, &family, &[], &caller).await;
    let (body, _reserved) = read(body, content_length(&headers), admit()).await?;
    let batch = match Batch::split(&body) {
        Ok(batch) => batch,
        Err(BadInput { line, path, problem }) => {
            admit().await?;
            let detail = if path.is_empty() { format!("{problem}.") } else { format!("at {path}, {problem}.") };
            return Err(Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid_event", detail)
                .with("path", path)
                .on_line(line));
        }
    };

    let event_ids = log(&api, &family, &batch.events, &caller).await.map_err(|problem| {
        match problem.member("index").and_then(Value::as_u64).and_then(|index| batch.line_of(index as usize)) {
            Some(line) => problem.on_line(line),
            None => problem,
        }
    })?;
    Ok((StatusCode::ACCEPTED, Json(json!({"event_ids": event_ids}))))
}

/// A body that is not small is read only for a caller who is admitted, and with memory reserved for it.
async fn read(
    body: Body,
    length: Option<u64>,
    admission: impl Future<Output = Result<Vec<Uuid>, Problem>>,
) -> Result<(Vec<u8>, Vec<Reserved>), Problem> {
    let shares = Shares::current();
    if length.is_none_or(|length| length > SMALL_BODY) {
        shares.end_turn();
    }
    let (mut chunks, mut admission) = (body.into_data_stream(), Some(admission));
    let (mut body, mut reserved, mut covered) = (Vec::new(), Vec::new(), SMALL_BODY);
    loop {
        let size = length.unwrap_or(body.len() as u64);
        if size > covered {
            if let Some(admission) = admission.take() {
                admission.await?;
            }
            refuse_past_the_limit(size)?;
            let needed = length.unwrap_or(size.next_power_of_two());
            // The bytes are held twice: here, and in the call to the database.
            reserved.push(shares.reserve_incoming(2 * (needed - covered)).await?);
            covered = needed;
        }
        match chunks.try_next().await.map_err(|_| Problem::body_incomplete())? {
            Some(chunk) => body.extend_from_slice(&chunk),
            None => return Ok((body, reserved)),
        }
    }
}

async fn log(api: &Api, family: &str, events: &[&str], caller: &Value) -> Result<Vec<Uuid>, Problem> {
    Shares::current().in_turn(events::log(&api.db, family, events, caller)).await
}

fn refuse_past_the_limit(size: u64) -> Result<(), Problem> {
    if size <= LARGEST_BODY {
        return Ok(());
    }
    let detail = "A request holds at most 8 MiB of events. Send them in several batches.";
    Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "events_too_large", detail))
}
