//! Samples the database for the gauges that come from it.

use std::collections::BTreeMap;
use std::time::Duration;

use metrics::{counter, gauge};
use sqlx::PgPool;
use tokio_util::sync::CancellationToken;

use super::METRICS;

const SAMPLE_EVERY: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Default, sqlx::FromRow)]
pub struct Backlog {
    pending: i64,
    oldest_seconds: f64,
    late: bool,
    scanning_off: bool,
    rechecks_paused: bool,
    removing_off: bool,
}

pub async fn sample_backlog(db: &PgPool) -> sqlx::Result<Backlog> {
    let query = "select pending, extract(epoch from oldest_pending_age)::float8 as oldest_seconds, late, scanning_off,
                 rechecks_paused, not removing as removing_off from quarantine.backlog, quarantine.current_policy";
    let backlog: Backlog = sqlx::query_as(query).fetch_one(db).await?;
    gauge!("lazaretto_pending_files").set(backlog.pending as f64);
    gauge!("lazaretto_oldest_pending_age_seconds").set(backlog.oldest_seconds);
    gauge!("lazaretto_backlog_late").set(u8::from(backlog.late));
    gauge!("lazaretto_scanning_off").set(u8::from(backlog.scanning_off));
    gauge!("lazaretto_rechecks_paused").set(u8::from(backlog.rechecks_paused));
    gauge!("lazaretto_removing_off").set(u8::from(backlog.removing_off));
    Ok(backlog)
}

/// Logs once each time that the backlog turns late, or rechecks pause.
pub async fn backlog(db: PgPool, shutdown: CancellationToken) {
    let mut before = Backlog::default();
    while rest(&shutdown).await {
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
pub async fn databases(databases: Vec<PgPool>, shutdown: CancellationToken) {
    let mut before = Ok(());
    while rest(&shutdown).await {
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

pub async fn webhooks(db: PgPool, shutdown: CancellationToken) {
    let query = "select count(*) from quarantine.webhook_list where stuck";
    while rest(&shutdown).await {
        if let Some(stuck) = sample(&shutdown, sqlx::query_scalar::<_, i64>(query).fetch_one(&db)).await {
            gauge!("lazaretto_stuck_webhooks").set(stuck as f64);
        }
    }
}

pub async fn chain(db: PgPool, shutdown: CancellationToken) {
    let query = "select family::text, status = 'breached', not passing, parked from chain.status";
    let mut families = BTreeMap::<String, (bool, bool, i64)>::new();
    while rest(&shutdown).await {
        let Some(rows) = sample(&shutdown, sqlx::query_as(query).fetch_all(&db)).await else { continue };
        // A series cannot be taken back, so that of a family which is gone falls to zero.
        families.values_mut().for_each(|status| *status = Default::default());
        families
            .extend(rows.into_iter().map(|(family, breached, failing, parked)| (family, (breached, failing, parked))));
        for (family, &(breached, failing, parked)) in &families {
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
async fn rest(shutdown: &CancellationToken) -> bool {
    shutdown.run_until_cancelled(tokio::time::sleep(SAMPLE_EVERY)).await.is_some()
}

/// None unless the database answers in time. One that is cut off never answers at all.
async fn sample<T>(shutdown: &CancellationToken, query: impl Future<Output = sqlx::Result<T>>) -> Option<T> {
    shutdown.run_until_cancelled(tokio::time::timeout(SAMPLE_EVERY, query)).await?.ok()?.ok()
}
