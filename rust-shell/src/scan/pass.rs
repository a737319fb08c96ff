//! One read of a claimed file.

use std::time::Duration;

use futures::future::{OptionFuture, join};
use lazaretto_unpack::{Fault, Wanted};
use tokio::time::error::Elapsed;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use super::Scanner;
use super::contents::{self, Walker};
use super::inspection::Inspection;
use super::prover::Proven;
use super::source::Source;
use crate::clamd::Session;
use crate::db::scanning::{Answer, Claim, Facts};
use crate::store;

/// After the deadline nothing more is scanned, but the unpacker may finish its report, so that no detection is lost.
const LAST_WORDS: Duration = Duration::from_secs(5);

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
    let file = claim.file_id;
    let mut unpacker = match scanner.unpackers.lend().await {
        Ok(unpacker) => unpacker,
        Err(fault) => {
            tracing::warn!(%file, %fault, "no unpacker could be started");
            return Facts::unfinished("outage");
        }
    };
    let (limits, deadline) = (scanner.unpackers.limits(), fetching.deadline);
    let mut walker = Walker { file_id: file, unpacker: &mut unpacker, limits, deadline };
    let seen = read(scanner, claim, clamd, &mut walker, fetching).await;
    scanner.unpackers.take_back(unpacker).await;
    match seen {
        Ok(facts) => facts,
        Err(CutOff::Store(store::Error::Missing)) => Facts { missing: true, ..Facts::default() },
        Err(cause) => {
            tracing::warn!(%file, %cause, "pass cut off");
            Facts::unfinished(match cause {
                // `Failed` is the unpacker's own word that its scratch space let it down.
                CutOff::Store(_) | CutOff::Clamd | CutOff::Unpacker(Fault::Failed(_)) => "outage",
                CutOff::Deadline(_) | CutOff::Unpacker(Fault::TimedOut) => "timeout",
                CutOff::Unpacker(_) => "fault",
            })
        }
    }
}

#[derive(Debug, thiserror::Error)]
enum CutOff {
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error(transparent)]
    Unpacker(#[from] Fault),
    #[error("clamd is not the one that was probed")]
    Clamd,
    #[error("it took longer than scan_deadline")]
    Deadline(#[from] Elapsed),
}

async fn read(
    scanner: &Scanner,
    claim: &Claim,
    clamd: Option<&mut Proven>,
    walker: &mut Walker<'_>,
    fetching: &mut Fetching,
) -> Result<Facts, CutOff> {
    let deadline = fetching.deadline;
    let mut source = fetching.wait(Source::open(&scanner.store, claim)).await?;
    let (mut session, provenance) = match clamd {
        _ if !claim.scan => (None, None),
        Some(clamd) => {
            let provenance = clamd.provenance().await.ok_or(CutOff::Clamd)?;
            (Some(&mut clamd.session), Some(provenance))
        }
        None => return Err(CutOff::Clamd),
    };
    let wanted = match &provenance {
        None => Wanted::Nothing,
        Some(clamd) if clamd.version.is_supported() => Wanted::Doubtful,
        // Nobody has shown which parts this version reaches by itself.
        Some(_) => Wanted::All,
    };
    let mut stream = OptionFuture::from(session.as_deref_mut().map(Session::instream)).await;

    // Each block goes to the unpacker and is hashed while clamd is busy with what follows it.
    let (mut inspection, mut last) = (Inspection::default(), None);
    let part_digests = timeout_at(deadline, async {
        while let Some(block) = fetching.wait(source.next_block()).await? {
            if let Some(stream) = &mut stream {
                stream.send(&block).await;
            }
            if let Some(previous) = last.replace(block) {
                walker.unpacker.send(&previous).await?;
                inspection.add(&previous);
            }
        }
        Ok::<_, CutOff>(fetching.wait(source.finish()).await?)
    })
    .await??;

    let scan = OptionFuture::from(stream.map(|stream| contents::answer(claim.file_id, stream, deadline)));
    let (answer, walking) = join(scan, async {
        if let Some(block) = &last {
            walker.unpacker.send(block).await?;
            inspection.add(block);
        }
        walker.unpacker.walk(walker.limits, wanted).await
    })
    .await;
    walking?;
    let answer = answer.unwrap_or(Answer::plain("unscanned"));
    let contents = timeout_at(deadline + LAST_WORDS, walker.finish(&answer, session)).await??;
    let (read, answer, contents) = (Some(inspection.finish()), Some(answer), Some(contents));
    Ok(Facts { read, part_digests, answer, contents, provenance, ..Facts::default() })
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
