//! The loop that reports on its store and clamd, and keeps its slots filled with passes.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::{JoinError, JoinSet};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::prover::{Proven, Prover};
use super::{Scanner, pass};
use crate::db;
use crate::db::scanning::{self, Fitness, Report};

const POLL: Duration = Duration::from_millis(200);
const REPORT_EVERY: Duration = Duration::from_secs(5);
const FIRST_RETRY: Duration = Duration::from_millis(100);
const LAST_RETRY: Duration = Duration::from_secs(2);

struct Worker {
    scanner: Arc<Scanner>,
    prover: Prover,
    passes: JoinSet<(bool, Option<Proven>)>,
    hand_back: CancellationToken,
    running_suspect: bool,
    fitness: Option<Fitness>,
    report_due: Instant,
    retry: Duration,
}

pub async fn run(scanner: Arc<Scanner>, shutdown: CancellationToken) {
    let mut worker = Worker {
        prover: Prover::new(&scanner.config),
        scanner: scanner.clone(),
        passes: JoinSet::new(),
        hand_back: CancellationToken::new(),
        running_suspect: false,
        fitness: None,
        report_due: Instant::now(),
        retry: FIRST_RETRY,
    };
    while !shutdown.is_cancelled() {
        if let Err(error) = worker.fill_slots(&shutdown).await {
            tracing::warn!(error = db::describe(&error), "the scanner cannot reach the database");
            worker.report_due = Instant::now();
            shutdown.run_until_cancelled(sleep(LAST_RETRY / 2)).await;
        }
        tokio::select! {
            Some(ended) = worker.passes.join_next() => worker.take_back(ended),
            () = scanner.bells.queued.notified() => {}
            () = sleep(POLL) => {}
            () = shutdown.cancelled() => {}
        }
        while let Some(ended) = worker.passes.try_join_next() {
            worker.take_back(ended);
        }
    }
    worker.finish().await;
}

impl Worker {
    async fn fill_slots(&mut self, shutdown: &CancellationToken) -> sqlx::Result<()> {
        let scanner = self.scanner.clone();
        self.running_suspect &= !self.passes.is_empty();
        let free = scanner.config.scan_concurrency - self.passes.len();
        if free == 0 || self.running_suspect {
            return Ok(());
        }
        if Instant::now() >= self.report_due {
            let Some(reported) = shutdown.run_until_cancelled(self.report(false)).await else { return Ok(()) };
            reported?;
        }

        for claim in scanning::claim(&scanner.db, &scanner.name, free, !self.passes.is_empty()).await? {
            // If clamd breaks now, it must be this file's doing. Should the report fail, the pass gets no session.
            if claim.alone && !matches!(shutdown.run_until_cancelled(self.report(true)).await, Some(Ok(()))) {
                self.prover.disconnect();
            }
            self.running_suspect = claim.alone;
            let mut clamd = if claim.scan { self.prover.lend() } else { None };
            let (scanner, hand_back) = (scanner.clone(), self.hand_back.clone());
            self.passes.spawn(async move { (pass::run(&scanner, &claim, clamd.as_mut(), &hand_back).await, clamd) });
        }
        Ok(())
    }

    fn take_back(&mut self, ended: Result<(bool, Option<Proven>), JoinError>) {
        let all_well = match ended {
            Ok((completed, clamd)) => clamd.is_none_or(|clamd| self.prover.take_back(clamd)) && completed,
            Err(_) => {
                tracing::error!("a pass panicked, and its claim is left to lapse");
                self.prover.disconnect();
                false
            }
        };
        if !all_well {
            self.report_due = Instant::now();
        }
    }

    async fn report(&mut self, afresh: bool) -> sqlx::Result<()> {
        let Scanner { name, config, db, store, .. } = &*self.scanner;
        let was_fit = self.fitness.as_ref().is_some_and(|fitness| fitness.problem.is_none());
        let stored = store.check().await;
        let proof = self.prover.prove(scanning::largest_upload(db).await?, afresh || !was_fit).await;
        let detail = match (&stored, &proof) {
            (Err(error), _) => error.to_string(),
            (_, Err(fault)) => fault.to_string(),
            (_, Ok(proof)) => proof.failed_probes.join("; "),
        };
        let report = Report::new(config, stored.is_ok(), proof.ok());
        let fitness = scanning::report(db, name, &report).await?;

        if self.fitness.as_ref() != Some(&fitness) {
            match &fitness {
                Fitness { problem: Some(problem), fix, .. } => tracing::warn!(problem, fix, detail, "scanner is unfit"),
                Fitness { definitions_aging: true, .. } => {
                    tracing::warn!("scanner is fit, but its definitions are older than definitions_warn_age");
                }
                _ if self.fitness.is_some() => tracing::warn!("scanner is fit again"),
                _ => tracing::info!("scanner is fit"),
            }
        }
        metrics::gauge!("lazaretto_scanner_fit").set(u8::from(fitness.problem.is_none()));
        if let Some(dated) = report.clamd.and_then(|proof| proof.provenance.version.definitions_at) {
            metrics::gauge!("lazaretto_definitions_age_seconds").set((chrono::Utc::now() - dated).as_seconds_f64());
        }

        self.retry = if fitness.problem.is_none() { FIRST_RETRY } else { (self.retry * 2).min(LAST_RETRY) };
        self.report_due = Instant::now() + if fitness.problem.is_none() { REPORT_EVERY } else { self.retry };
        self.fitness = Some(fitness);
        Ok(())
    }

    /// Gives passes the grace period to end, and then hands their files back.
    async fn finish(mut self) {
        let mut all_ended = async || while self.passes.join_next().await.is_some() {};
        let _ = tokio::time::timeout(self.scanner.config.shutdown_grace, all_ended()).await;
        self.hand_back.cancel();
        all_ended().await;
        if let Err(error) = scanning::retire(&self.scanner.db, &self.scanner.name).await {
            tracing::warn!(error = db::describe(&error), "the scanner could not sign off");
        }
    }
}
