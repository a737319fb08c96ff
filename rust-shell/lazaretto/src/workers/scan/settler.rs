//! Reports what passes saw, in batches, while the next passes run.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::join_all;
use tokio::task::JoinSet;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::Scanner;
use super::pass::Claimed;
use crate::db::quarantine::scanning::{self, Facts, Settled};
use crate::db::{self, batch};

/// How long a busy worker waits for more verdicts to settle in the same batch.
const BATCH_WAIT: Duration = Duration::from_millis(50);
const RETRY: Duration = Duration::from_millis(250);
/// How many times to try a `settle` that ends in a statement timeout or a lock conflict.
const TRIES: u32 = 8;

pub type Ended = (Claimed, Facts);

pub struct Settler {
    scanner: Arc<Scanner>,
    give_up: CancellationToken,
    gathered: Vec<Ended>,
    due: Option<Instant>,
    calls: JoinSet<()>,
}

impl Settler {
    pub fn new(scanner: Arc<Scanner>, give_up: CancellationToken) -> Self {
        Self { scanner, give_up, gathered: Vec::new(), due: None, calls: JoinSet::new() }
    }

    pub fn add(&mut self, ended: Ended) {
        let due = Instant::now() + if ended.0.goes_first { Duration::ZERO } else { BATCH_WAIT };
        self.due = Some(self.due.map_or(due, |earlier| earlier.min(due)));
        self.gathered.push(ended);
    }

    /// When what has gathered must be sent.
    pub fn due(&self) -> Option<Instant> {
        self.due
    }

    /// Whether someone may be waiting for one of these verdicts. Nobody is for a recheck that found nothing.
    pub fn is_awaited(&self) -> bool {
        self.gathered.iter().any(|(claimed, facts)| {
            !claimed.claim.recheck || facts.answer.as_ref().is_some_and(|answer| answer.signature.is_some())
        })
    }

    pub fn send(&mut self) {
        if self.due.take().is_some() {
            self.calls.spawn(report(self.scanner.clone(), std::mem::take(&mut self.gathered), self.give_up.clone()));
        }
    }

    /// Waits until at most one batch is on its way, so that claims do not run ahead of what SQL knows.
    pub async fn catch_up(&mut self) {
        while self.calls.len() > 1 {
            self.calls.join_next().await;
        }
    }

    pub async fn finish(&mut self) {
        self.send();
        while self.calls.join_next().await.is_some() {}
    }
}

/// `settle` ignores an ended claim, so it is safe to repeat. Each failed pass is retried alone, and delays no other.
async fn report(scanner: Arc<Scanner>, passes: Vec<Ended>, give_up: CancellationToken) {
    let failed = settle(&scanner, passes).await;
    join_all(failed.into_iter().map(|(ended, error)| repeat(&scanner, ended, error, &give_up))).await;
}

/// While the database is away there is nothing else to do, and giving up would cost the file an attempt. Otherwise the
/// claim is left to lapse in the end.
async fn repeat(scanner: &Scanner, mut ended: Ended, mut error: Arc<sqlx::Error>, give_up: &CancellationToken) {
    let (file, mut tries) = (ended.0.claim.file_id, 0);
    let count = |outcome| metrics::counter!("lazaretto_scan_outcomes_total", "outcome" => outcome, "reason" => "");
    tracing::warn!(%file, error = db::describe(&error), "a pass could not be reported");
    while db::is_outage(&error) && tries < TRIES && !give_up.is_cancelled() {
        count("report_repeated").increment(1);
        tokio::time::sleep(RETRY).await;
        let Some(failed) = settle(scanner, vec![ended]).await.pop() else { return };
        (ended, error) = failed;
        tries += u32::from(matches!(db::sqlstate(&error), Some("57014" | "55P03" | "40001" | "40P01")));
    }
    count("unreported").increment(1);
    tracing::error!(%file, error = db::describe(&error), "pass went unreported");
}

/// Returns the passes that were not taken.
async fn settle(scanner: &Scanner, passes: Vec<Ended>) -> Vec<(Ended, Arc<sqlx::Error>)> {
    let seen: Vec<_> = passes.iter().map(|(claimed, facts)| facts.for_claim(&claimed.claim)).collect();
    let outcomes = batch::call_all(&scanner.db, |db, items| scanning::settle(db, items).boxed(), &seen).await;
    let claimed_at: HashMap<_, _> = passes.iter().map(|(claimed, _)| (claimed.claim.file_id, claimed.at)).collect();
    let (mut settled, mut failed) = (Vec::new(), Vec::new());
    for (ended, outcome) in passes.into_iter().zip(outcomes) {
        match outcome {
            Ok(Settled { file_id, outcome, reason }) => {
                tracing::info!(file = %file_id, %outcome, reason, "pass ended");
                let labels = [("outcome", outcome.to_string()), ("reason", reason.unwrap_or_default())];
                metrics::counter!("lazaretto_scan_outcomes_total", &labels).increment(1);
                metrics::histogram!("lazaretto_pass_duration_seconds").record(claimed_at[&file_id].elapsed());
                settled.push(file_id);
            }
            Err(error) => failed.push((ended, error)),
        }
    }
    let _ = scanner.wakeups.settled.send(settled.into());
    failed
}
