//! One read of a claimed file.

use std::time::Duration;

use futures::future::{OptionFuture, join};
use lazaretto_clamd::Session;
use lazaretto_unpack::{Fault, Wanted};
use tokio::time::error::Elapsed;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use super::Scanner;
use super::clamd_pool::ProbedSession;
use super::contents::{self, PartScanner};
use super::digests::Digests;
use super::source::Source;
use crate::db::quarantine::scanning::{Answer, Claim, Facts, Reply, Unfinished};
use crate::store;

/// After the deadline nothing more is scanned, but the unpacker may finish its report, so that no detection is lost.
const TIME_TO_REPORT: Duration = Duration::from_secs(5);

/// A file can make deriving its key very slow, so a walk with a password gets this, and a second for each MiB.
const TIME_TO_UNLOCK: Duration = Duration::from_secs(10);

pub struct Claimed {
    pub claim: Claim,
    /// Just before the lease began, so that the deadline ends within it.
    pub at: Instant,
    /// It was claimed to go before the waiting files of other tenants.
    pub goes_first: bool,
}

pub async fn run(
    scanner: &Scanner,
    Claimed { claim, at, .. }: &Claimed,
    mut clamd: Option<&mut ProbedSession>,
    hand_back: &CancellationToken,
) -> Facts {
    let has_space = |clamd: Option<&ProbedSession>| clamd.is_none_or(ProbedSession::has_space);
    if !has_space(clamd.as_deref()) {
        return Facts::unfinished(Unfinished::NoScratchSpace);
    }
    let allowed = scanner.config.scan_deadline;
    let mut store_wait = StoreWait { deadline: *at + allowed, took: at.elapsed() };
    let running = run_with_unpacker(scanner, claim, clamd.as_deref_mut(), &mut store_wait);
    match hand_back.run_until_cancelled(running).await {
        _ if !has_space(clamd.as_deref()) => Facts::unfinished(Unfinished::NoScratchSpace),
        Some(facts) => Facts { waited: store_wait.took.div_duration_f32(allowed), ..facts },
        None => Facts::unfinished(Unfinished::Shutdown),
    }
}

async fn run_with_unpacker(
    scanner: &Scanner,
    claim: &Claim,
    clamd: Option<&mut ProbedSession>,
    store_wait: &mut StoreWait,
) -> Facts {
    let file = claim.file_id;
    let mut unpacker = match scanner.unpackers.lend().await {
        Ok(unpacker) => unpacker,
        Err(fault) => {
            tracing::warn!(%file, %fault, "no unpacker could be started");
            return Facts::unfinished(Unfinished::NoUnpacker);
        }
    };
    let (mut limits, deadline) = (scanner.unpackers.limits(), store_wait.deadline);
    if claim.sealed_password.is_some() {
        limits.time = limits.time.min(TIME_TO_UNLOCK + Duration::from_secs(claim.size_bytes as u64 >> 20));
    }
    let mut parts = PartScanner { file_id: file, unpacker: &mut unpacker, limits, deadline };
    let seen = read(scanner, claim, clamd, &mut parts, store_wait).await;
    // A process that has seen a password gets no other file.
    if claim.sealed_password.is_none() {
        scanner.unpackers.take_back(unpacker).await;
    }
    match seen {
        Ok(facts) => facts,
        Err(CutOff::Store(store::Error::Missing)) => Facts { missing: true, ..Facts::default() },
        Err(cause) => {
            tracing::warn!(%file, %cause, "pass cut off");
            Facts::unfinished(match cause {
                CutOff::Store(_) => Unfinished::StoreUnreachable,
                CutOff::Clamd => Unfinished::ClamdChanged,
                CutOff::Deadline(_) | CutOff::Unpacker(Fault::TimedOut) => Unfinished::Timeout,
                CutOff::Unpacker(Fault::Failed(_)) => Unfinished::NoScratchSpace,
                CutOff::Unpacker(_) | CutOff::Password => Unfinished::UnpackerBroke,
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
    #[error("the password is not sealed to this scanner")]
    Password,
    #[error("it took longer than scan_deadline")]
    Deadline(#[from] Elapsed),
}

async fn read(
    scanner: &Scanner,
    claim: &Claim,
    clamd: Option<&mut ProbedSession>,
    parts: &mut PartScanner<'_>,
    store_wait: &mut StoreWait,
) -> Result<Facts, CutOff> {
    let deadline = store_wait.deadline;
    if let Some(sealed) = &claim.sealed_password {
        parts.unpacker.send_password(&scanner.keys.open(sealed, claim.file_id).ok_or(CutOff::Password)?).await?;
    }
    let mut source = store_wait.wait(Source::open(&scanner.store, claim)).await?;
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
        // clamd's alert about encryption is forgiven, and must hide nothing that it would say of a part.
        Some(_) if claim.sealed_password.is_some() => Wanted::All,
        Some(clamd) if clamd.version.is_supported() => Wanted::Doubtful,
        // We have not tested which parts this version of clamd unpacks itself.
        Some(_) => Wanted::All,
    };
    let mut stream = OptionFuture::from(session.as_deref_mut().map(Session::instream)).await;

    // Each block goes to the unpacker and is hashed while clamd is busy with what follows it.
    let (mut digests, mut last) = (Digests::default(), None);
    let part_digests = timeout_at(deadline, async {
        while let Some(block) = store_wait.wait(source.next_block()).await? {
            if let Some(stream) = &mut stream {
                stream.send(&block).await;
            }
            if let Some(previous) = last.replace(block) {
                parts.unpacker.send(&previous).await?;
                digests.add(&previous);
            }
        }
        Ok::<_, CutOff>(store_wait.wait(source.finish()).await?)
    })
    .await??;

    let scan = OptionFuture::from(stream.map(|stream| contents::answer(claim.file_id, stream, deadline)));
    let (answer, walking) = join(scan, async {
        if let Some(block) = &last {
            parts.unpacker.send(block).await?;
            digests.add(block);
        }
        parts.unpacker.walk(parts.limits, wanted).await
    })
    .await;
    walking?;
    let mut answer = answer.unwrap_or(Answer::plain(Reply::Unscanned));
    let report = parts.finish(&mut answer, claim.size_bytes as u64, wanted, session);
    let contents = timeout_at(deadline + TIME_TO_REPORT, report).await??;
    let (read, answer, contents) = (Some(digests.finish()), Some(answer), Some(contents));
    Ok(Facts { read, part_digests, answer, contents, provenance, ..Facts::default() })
}

/// The time that a pass spends waiting to start and for the store, which is never the file's fault.
struct StoreWait {
    deadline: Instant,
    took: Duration,
}

impl StoreWait {
    async fn wait<T>(&mut self, call: impl Future<Output = Result<T, store::Error>>) -> Result<T, store::Error> {
        let started = Instant::now();
        let outcome = timeout_at(self.deadline, call).await;
        self.took += started.elapsed();
        outcome.unwrap_or_else(|_| Err(store::Error::Unreachable("it did not answer in time".into())))
    }
}
