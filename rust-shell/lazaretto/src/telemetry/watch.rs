//! Samples the database for the gauges that come from it.

use std::collections::BTreeMap;
use std::time::Duration;

use metrics::{counter, gauge};
use tokio_util::sync::CancellationToken;

use super::METRICS;
use crate::db::Db;
use crate::db::chain::installation::{self, FamilyStatus};
use crate::db::quarantine::scanning::{self, Backlog};
use crate::db::quarantine::webhooks;

const SAMPLE_EVERY: Duration = Duration::from_secs(5);

pub async fn sample_backlog(db: &Db) -> sqlx::Result<Backlog> {
    let backlog = scanning::backlog(db).await?;
    gauge!("lazaretto_pending_files").set(backlog.pending as f64);
    gauge!("lazaretto_oldest_pending_age_seconds").set(backlog.oldest_seconds);
    gauge!("lazaretto_backlog_late").set(u8::from(backlog.late));
    gauge!("lazaretto_scanning_off").set(u8::from(backlog.scanning_off));
    gauge!("lazaretto_rechecks_paused").set(u8::from(backlog.rechecks_paused));
    gauge!("lazaretto_removing_off").set(u8::from(backlog.removing_off));
    Ok(backlog)
}

/// Logs once each time that the backlog turns late, or rechecks pause.
pub async fn backlog(db: Db, shutdown: CancellationToken) {
    let mut before = Backlog::default();
    while pause(&shutdown).await {
        METRICS.run_upkeep();
        let backlog = sample(&shutdown, sample_backlog(&db)).await.unwrap_or(before);
        if backlog.late && !before.late {
            tracing::warn!("an upload has waited for its scan longer than backlog_warn_age");
        }
        if backlog.rechecks_paused && !before.rechecks_paused {
            tracing::error!("rechecks are paused after a burst of detections, which may come from a bad signature");
        }
        if backlog.removing_off && !before.removing_off {
            tracing::warn!("the policy removing is off, as after a restore: even deleted files keep their bytes");
        }
        before = backlog;
    }
}

/// Logs each change in the database's health.
pub async fn databases(databases: Vec<Db>, shutdown: CancellationToken) {
    let mut before = Ok(());
    while pause(&shutdown).await {
        let Some(health) = shutdown.run_until_cancelled(crate::db::health::check(&databases)).await else { return };
        gauge!("lazaretto_database_up").set(u8::from(health.is_ok()));
        match &health {
            _ if health == before => {}
            Ok(()) => tracing::info!("the database can be used again"),
            Err(cause) => tracing::error!(%cause, "the database cannot be used"),
        }
        before = health;
    }
}

pub async fn webhooks(db: Db, shutdown: CancellationToken) {
    while pause(&shutdown).await {
        if let Some(stuck) = sample(&shutdown, webhooks::count_stuck(&db)).await {
            gauge!("lazaretto_stuck_webhooks").set(stuck as f64);
        }
    }
}

pub async fn chain(db: Db, shutdown: CancellationToken) {
    let mut families = BTreeMap::<String, FamilyStatus>::new();
    while pause(&shutdown).await {
        let Some(rows) = sample(&shutdown, installation::status(&db)).await else { continue };
        // A series cannot be taken back, so that of a family which is gone falls to zero.
        families.values_mut().for_each(|status| *status = Default::default());
        families.extend(rows.into_iter().map(|status| (status.family.clone(), status)));
        for (family, &FamilyStatus { breached, failing, parked, .. }) in &families {
            let labels = [("family", family.clone())];
            gauge!("lazaretto_chain_breached", &labels).set(u8::from(breached));
            gauge!("lazaretto_chain_failing", &labels).set(u8::from(failing));
            gauge!("lazaretto_chain_parked_events", &labels).set(parked as f64);
            counter!("lazaretto_chain_breaches_total", &labels).increment(0);
            counter!("lazaretto_chain_successions_total", &labels).increment(0);
        }
    }
}

/// False once it is time to stop.
async fn pause(shutdown: &CancellationToken) -> bool {
    shutdown.run_until_cancelled(tokio::time::sleep(SAMPLE_EVERY)).await.is_some()
}

/// None unless the database answers in time. One that is cut off never answers at all.
async fn sample<T>(shutdown: &CancellationToken, query: impl Future<Output = sqlx::Result<T>>) -> Option<T> {
    shutdown.run_until_cancelled(tokio::time::timeout(SAMPLE_EVERY, query)).await?.ok()?.ok()
}
