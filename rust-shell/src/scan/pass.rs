//! One read of a claimed file.

use std::time::Duration;

use futures::future::join;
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

pub struct Claimed {
    pub claim: Claim,
    /// Just before the lease began, so that the deadline ends within it.
    pub at: Instant,
}

pub async fn run(
    scanner: &Scanner,
    Claimed { claim, at }: &Claimed,
    mut clamd: Option<&mut Proven>,
    hand_back: &CancellationToken,
) -> Facts {
    let has_room = |clamd: Option<&Proven>| clamd.is_none_or(Proven::has_room);
    if !has_room(clamd.as_deref()) {
        return Facts::unfinished("outage");
    }
    let allowed = scanner.config.scan_deadline;
    let mut fetching = Fetching { deadline: *at + allowed, took: at.elapsed() };
    let looking = look(scanner, claim, clamd.as_deref_mut(), &mut fetching);
    match hand_back.run_until_cancelled(looking).await {
        _ if !has_room(clamd.as_deref()) => Facts::unfinished("outage"),
        Some(facts) => Facts { waited: fetching.took.div_duration_f32(allowed), ..facts },
        None => Facts::unfinished("shutdown"),
    }
}

async fn look(scanner: &Scanner, claim: &Claim, clamd: Option<&mut Proven>, fetching: &mut Fetching) -> Facts {
    let deadline = fetching.deadline;
    let mut source = match fetching.wait(Source::open(&scanner.store, claim)).await {
        Ok(source) => source,
        Err(error) => return unread(claim, error),
    };

    let (mut stream, provenance) = match clamd {
        _ if !claim.scan => (None, None),
        Some(clamd) => {
            let Some(provenance) = clamd.provenance().await else { return Facts::unfinished("outage") };
            (Some(clamd.session.instream().await), Some(provenance))
        }
        None => return Facts::unfinished("outage"),
    };
    // Each block is inspected while clamd is busy with what follows it.
    let (mut inspection, mut last) = (Inspection::default(), None);
    let read = async {
        while let Some(block) = fetching.wait(source.next_block()).await? {
            if let Some(stream) = &mut stream {
                stream.send(&block).await;
            }
            if let Some(previous) = last.replace(block) {
                inspection.add(previous);
            }
        }
        fetching.wait(source.finish()).await
    };
    let part_digests = match timeout_at(deadline, read).await {
        Ok(Ok(part_digests)) => part_digests,
        Ok(Err(error)) => return unread(claim, error),
        Err(_) => return Facts::unfinished("timeout"),
    };

    let ((answer, signature), read) = join(answer(claim, stream, deadline), async {
        last.into_iter().for_each(|block| inspection.add(block));
        inspection.finish()
    })
    .await;
    Facts { read: Some(read), part_digests, answer: Some(answer), signature, provenance, ..Facts::default() }
}

fn unread(claim: &Claim, error: store::Error) -> Facts {
    if let store::Error::Missing = error {
        return Facts { missing: true, ..Facts::default() };
    }
    tracing::warn!(file = %claim.file_id, %error, "pass cut off");
    Facts::unfinished("outage")
}

async fn answer(claim: &Claim, stream: Option<Instream<'_>>, deadline: Instant) -> (&'static str, Option<String>) {
    let Some(stream) = stream else { return ("unscanned", None) };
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

/// The time that a pass spends waiting to start and for the store, which is never the file's fault.
struct Fetching {
    deadline: Instant,
    took: Duration,
}

impl Fetching {
    async fn wait<T>(&mut self, call: impl Future<Output = Result<T, store::Error>>) -> Result<T, store::Error> {
        let started = Instant::now();
        let outcome = timeout_at(self.deadline, call).await;
        self.took += started.elapsed();
        outcome.unwrap_or_else(|_| Err(store::Error::Unreachable("it did not answer in time".into())))
    }
}
