//! Stores the body of a `PATCH` as parts.

use std::sync::Arc;

use axum::body::BodyDataStream;
use axum::extract::Request;
use axum::http::StatusCode;
use futures::StreamExt;
use serde_json::Value;
use uuid::Uuid;

use super::headers::{self, Checksum};
use crate::api::shares::Shares;
use crate::api::{Api, Problem, upload};
use crate::db::quarantine::uploads::{self, NextPart, Resumable};
use crate::store::Writer;

/// A long body is cut into parts of about this size, so that a killed server loses no more than one.
const PART: u64 = 8 << 20;

#[derive(PartialEq)]
enum Stop {
    PartFull,
    BodyEnded,
    BodyBroke,
}

pub async fn receive(
    api: Api,
    shares: Arc<Shares>,
    id: Uuid,
    caller: Value,
    request: Request,
) -> Result<Resumable, Problem> {
    let mut offset = headers::number(request.headers(), "Upload-Offset")?;
    let length = headers::number(request.headers(), "Content-Length").unwrap_or(0);
    let mut checksum = Checksum::read(request.headers())?;
    let (end, mut body) = (offset.saturating_add(length), request.into_body().into_data_stream());
    let mut reserved = None;
    loop {
        let NextPart { max_bytes: remaining, object_key: key } =
            shares.in_turn(uploads::reserve_part(&api.db, id, offset, &caller)).await?;
        if end > offset + remaining {
            return Err(past_the_length());
        }
        let Some(key) = key else { return shares.in_turn(uploads::status(&api.db, id, &caller)).await };

        // Kept from part to part, so that a long body is not turned away halfway.
        if reserved.is_none() {
            reserved = Some(shares.reserve_for_storing((length > 0).then_some(length as u64)).await?);
        }
        let mut writer = api.store.writer(key).await?;
        let stop = match fill(&mut writer, &mut body, remaining as u64, checksum.as_mut()).await {
            Ok(stop) if writer.size() > 0 => stop,
            nothing_to_keep => {
                writer.abandon().await;
                return match nothing_to_keep? {
                    Stop::BodyBroke => Err(Problem::body_incomplete()),
                    _ => shares.in_turn(uploads::status(&api.db, id, &caller)).await,
                };
            }
        };
        let stored = writer.finish().await?;
        // It takes no turn, so that bytes which have been stored are not refused for want of one.
        let added =
            uploads::add_part(&api.db, id, offset, &stored.key, stored.size as i64, &stored.sha256, &caller).await;
        // The upload may have ended, and its reserved keys been cleared, before this part was written.
        if added.as_ref().is_err_and(crate::db::surely_rolled_back) {
            upload::discard(&api, &stored.key).await;
        }
        let upload = added?;
        if upload.received == upload.size_bytes {
            api.wakeups.queued.notify_one();
        }
        match stop {
            Stop::PartFull => offset = upload.received,
            Stop::BodyEnded => return Ok(upload),
            Stop::BodyBroke => return Err(Problem::body_incomplete()),
        }
    }
}

/// A body with a checksum stays one part, and is kept only whole.
async fn fill(
    writer: &mut Writer,
    body: &mut BodyDataStream,
    remaining: u64,
    mut checksum: Option<&mut Checksum>,
) -> Result<Stop, Problem> {
    while let Some(chunk) = body.next().await {
        let Ok(chunk) = chunk else {
            return if checksum.is_some() { Err(Problem::body_incomplete()) } else { Ok(Stop::BodyBroke) };
        };
        if writer.size() + chunk.len() as u64 > remaining {
            return Err(past_the_length());
        }
        checksum.iter_mut().for_each(|checksum| checksum.running.update(&chunk));
        writer.write(chunk).await?;
        if checksum.is_none() && (PART..remaining).contains(&writer.size()) {
            return Ok(Stop::PartFull);
        }
    }
    if checksum.is_some_and(|checksum| !checksum.holds()) {
        let status = StatusCode::from_u16(460).expect("tus's own status");
        return Err(Problem::new(
            status,
            "checksum_mismatch",
            "The bytes do not match Upload-Checksum. None was kept.",
        ));
    }
    Ok(Stop::BodyEnded)
}

fn past_the_length() -> Problem {
    Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "past_upload_length", "The bytes go past the upload's Upload-Length.")
}
