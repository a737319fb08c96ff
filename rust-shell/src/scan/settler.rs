//! Reports what passes saw, in batches, while the next passes run.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::Scanner;
use super::pass::Claimed;
use crate::db;
use crate::db::scanning::{self, Facts, Settled};

/// How long a verdict may wait for company while its worker is busy.
const LINGER: Duration = Duration::from_millis(50);
const RETRY: Duration = Duration::from_millis(250);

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
        self.due.get_or_insert_with(|| Instant::now() + LINGER);
        self.gathered.push(ended);
    }

    /// When what has gathered must be sent.
    pub fn due(&self) -> Option<Instant> {
        self.due
    }

    /// Nobody waits for a recheck in which clamd named nothing.
    pub fn is_awaited(&self) -> bool {
        self.gathered.iter().any(|(claimed, facts)| !claimed.claim.recheck || facts.signature.is_some())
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

/// Reporting is fenced, so it is safe to repeat, and a database outage should not cost a file its attempt.
async fn report(scanner: Arc<Scanner>, mut passes: Vec<Ended>, give_up: CancellationToken) {
    loop {
        let seen: Vec<_> = passes.iter().map(|(claimed, facts)| (&claimed.claim, facts)).collect();
        let outcomes = scanning::settle(&scanner.db, &seen).await;
        let claimed_at: HashMap<_, _> = passes.iter().map(|(claimed, _)| (claimed.claim.file_id, claimed.at)).collect();

        let mut told = Vec::new();
        for (ended, outcome) in std::mem::take(&mut passes).into_iter().zip(outcomes) {
            match outcome {
                Ok(Settled { file_id, outcome, reason }) => {
                    tracing::info!(file = %file_id, outcome, reason, "pass ended");
                    let labels = [("outcome", outcome), ("reason", reason.unwrap_or_default())];
                    metrics::counter!("lazaretto_scan_outcomes_total", &labels).increment(1);
                    metrics::histogram!("lazaretto_pass_duration_seconds").record(claimed_at[&file_id].elapsed());
                    told.push(file_id);
                }
                Err(error) if db::is_outage(&error) && !give_up.is_cancelled() => passes.push(ended),
                Err(error) => {
                    let file = ended.0.claim.file_id;
                    tracing::error!(%file, error = db::describe(&error), "pass went unreported");
                }
            }
        }
        let _ = scanner.bells.settled.send(told.into());
        if passes.is_empty() {
            return;
        }
        tokio::time::sleep(RETRY).await;
    }
}
