//! A worker's reports on its store, its unpacker and its clamd, from which SQL judges whether it is fit.

use std::time::Duration;

use sqlx::types::Json;
use tokio::time::Instant;

use super::Scanner;
use super::clamd_pool::ClamdPool;
use crate::db::quarantine::scanning::{self, Fitness, HealthReport};

const REPORT_EVERY: Duration = Duration::from_secs(5);
const FIRST_RETRY: Duration = Duration::from_millis(100);
const LAST_RETRY: Duration = Duration::from_secs(2);

pub struct Reporter {
    last: Option<Fitness>,
    due: Instant,
    retry: Duration,
}

impl Reporter {
    pub fn new() -> Self {
        Self { last: None, due: Instant::now(), retry: FIRST_RETRY }
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.due
    }

    /// Something went wrong, so the next claim must wait for a report.
    pub fn force_health_report(&mut self) {
        self.due = Instant::now();
    }

    /// With `force`, the quick probes run even if they are not due.
    pub async fn report(&mut self, scanner: &Scanner, clamd_pool: &mut ClamdPool, force: bool) -> sqlx::Result<()> {
        let Scanner { name, config, db, store, unpackers, .. } = scanner;
        let was_fit = self.last.as_ref().is_some_and(|fitness| fitness.problem.is_none());
        let stored = store.check().await;
        let limits = scanning::limits(db).await?;
        let unpacker = unpackers.check(limits.stream_limit_bytes as u64).await;
        let probed = clamd_pool.probe(limits, force || !was_fit).await;
        let detail = match (&stored, &unpacker, &probed) {
            (Err(error), ..) => error.to_string(),
            (_, Err(error), _) => error.to_string(),
            (.., Err(fault)) => fault.to_string(),
            (.., Ok(probed)) => probed.failed_probes.join("; "),
        };
        let mut report = HealthReport::new(config, stored.is_ok(), unpacker.ok(), probed.ok());
        report.unlock_key = Some(scanner.keys.public_key());
        let fitness = scanning::report(db, name, Json(&report)).await?;

        if self.last.as_ref() != Some(&fitness) {
            match &fitness {
                Fitness { problem: Some(problem), fix, .. } => tracing::warn!(problem, fix, detail, "scanner is unfit"),
                Fitness { definitions_aging: true, .. } => {
                    tracing::warn!("scanner is fit, but its definitions are older than definitions_warn_age");
                }
                _ if self.last.is_some() => tracing::warn!("scanner is fit again"),
                _ => tracing::info!("scanner is fit"),
            }
        }
        metrics::gauge!("lazaretto_scanner_fit").set(u8::from(fitness.problem.is_none()));
        metrics::gauge!("lazaretto_definitions_aging").set(u8::from(fitness.definitions_aging));
        if let Some(dated) = report.clamd.and_then(|probed| probed.provenance.version.definitions_at) {
            metrics::gauge!("lazaretto_definitions_age_seconds").set((chrono::Utc::now() - dated).as_seconds_f64());
        }

        self.retry = if fitness.problem.is_none() { FIRST_RETRY } else { (self.retry * 2).min(LAST_RETRY) };
        self.due = Instant::now() + if fitness.problem.is_none() { REPORT_EVERY } else { self.retry };
        self.last = Some(fitness);
        Ok(())
    }
}
