//! One read of a claimed file.

use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use super::Scanner;
use super::inspection::Inspection;
use super::prover::Proven;
use super::source::Source;
use crate::clamd::reply::Reply;
use crate::clamd::{Fault, Instream};
use crate::db::scanning::{Claim, Facts};
use crate::store;

/// Why a pass has no facts to report, as a cause for `quarantine.defer`.
pub type Cause = &'static str;

pub struct Claimed {
    pub claim: Claim,
    /// The lease began about now, so the deadline does too.
    pub at: Instant,
}

pub async fn run(
    scanner: &Scanner,
    Claimed { claim, at }: &Claimed,
    clamd: Option<&mut Proven>,
    hand_back: &CancellationToken,
) -> Result<Facts, Cause> {
    let looking = look(scanner, claim, clamd, *at + scanner.config.scan_deadline);
    hand_back.run_until_cancelled(looking).await.unwrap_or(Err("shutdown"))
}

async fn look(scanner: &Scanner, claim: &Claim, clamd: Option<&mut Proven>, deadline: Instant) -> Result<Facts, Cause> {
    let mut source = match timeout_at(deadline, Source::open(&scanner.store, claim)).await {
        Ok(Ok(source)) => source,
        Ok(Err(error)) => return unread(claim, error),
        Err(_) => return Err(blame_for_time_out(scanner).await),
    };

    let (mut stream, provenance) = match clamd {
        _ if !claim.scan => (None, None),
        Some(clamd) => {
            let provenance = clamd.provenance().await.ok_or("outage")?;
            (Some(clamd.session.instream().await), Some(provenance))
        }
        None => return Err("outage"),
    };
    let mut inspection = Inspection::default();
    let read = async {
        while let Some(block) = source.next_block().await? {
            if let Some(stream) = &mut stream {
                stream.send(&block).await;
            }
            inspection.add(block);
        }
        source.finish().await
    };
    let part_digests = match timeout_at(deadline, read).await {
        Ok(Ok(part_digests)) => part_digests,
        Ok(Err(error)) => return unread(claim, error),
        Err(_) => return Err(blame_for_time_out(scanner).await),
    };

    let (answer, signature) = match stream {
        Some(stream) => answer(claim, stream, deadline).await,
        None => ("unscanned", None),
    };
    Ok(Facts {
        missing: false,
        read: Some(inspection.finish()),
        part_digests,
        answer: Some(answer),
        signature,
        provenance,
    })
}

fn unread(claim: &Claim, error: store::Error) -> Result<Facts, Cause> {
    if let store::Error::Missing = error {
        return Ok(Facts { missing: true, ..Facts::default() });
    }
    tracing::warn!(file = %claim.file_id, %error, "pass cut off");
    Err("outage")
}

async fn answer(claim: &Claim, stream: Instream<'_>, deadline: Instant) -> (&'static str, Option<String>) {
    match timeout_at(deadline, stream.finish()).await.unwrap_or(Err(Fault::TimedOut)) {
        Ok(Reply::Ok) => ("ok", None),
        Ok(Reply::Found(signature)) => ("found", Some(signature)),
        Ok(Reply::StreamLimit) => ("stream_limit", None),
        Ok(Reply::Error) => ("error", None),
        Err(fault) => {
            tracing::warn!(file = %claim.file_id, %fault, "scan broke");
            ("broken", None)
        }
    }
}

async fn blame_for_time_out(scanner: &Scanner) -> Cause {
    if scanner.store.check().await.is_ok() { "fault" } else { "outage" }
}
