//! Logs and metrics. Neither ever holds a file's name, folder or content, a signature's name, or a secret.

use std::io::IsTerminal;
use std::sync::LazyLock;
use std::time::Duration;

use metrics::{describe_counter, describe_gauge, describe_histogram, gauge};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use sqlx::PgPool;
use tokio_util::sync::CancellationToken;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::config::Config;

const SECONDS: [f64; 12] = [0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0, 60.0, 150.0];

static METRICS: LazyLock<PrometheusHandle> = LazyLock::new(|| {
    let builder = PrometheusBuilder::new().set_buckets(&SECONDS).expect("the buckets are not empty");
    builder.install_recorder().expect("there is no other recorder")
});

pub fn start(config: &Config) {
    // Libraries stay at warnings whatever the level, because their detail may quote what users sent.
    let filter = Targets::new().with_target("lazaretto", config.log_level).with_default(Level::WARN);
    let format = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    let format = match config.json_logs {
        true => format.json().flatten_event(true).boxed(),
        false => format.with_ansi(std::io::stderr().is_terminal()).boxed(),
    };
    tracing_subscriber::registry().with(format.with_filter(filter)).init();

    LazyLock::force(&METRICS);
    describe_counter!("lazaretto_scan_outcomes_total", "Passes, by outcome and reason");
    describe_counter!("lazaretto_damaged_objects_total", "Downloads that found their object altered or missing");
    describe_counter!("lazaretto_http_requests_total", "Requests, by route and status");
    describe_histogram!("lazaretto_pass_duration_seconds", "From claim to settle");
    describe_gauge!("lazaretto_pending_files", "Files that wait for a verdict");
    describe_gauge!("lazaretto_oldest_pending_age_seconds", "How long the oldest of them has waited");
    describe_gauge!("lazaretto_definitions_age_seconds", "The age of this worker's definitions");
    describe_gauge!("lazaretto_scanner_fit", "1 while this worker's clamd and store are fit for scanning");
    describe_gauge!("lazaretto_removing_off", "1 while no bytes are removed, as after a restore");
    describe_gauge!("lazaretto_rechecks_paused", "1 while a burst of detections has rechecks paused");
    describe_gauge!("lazaretto_scanning_off", "1 while policy has scanning off");
}

pub fn render() -> String {
    METRICS.render()
}

#[derive(Clone, Copy, Default, sqlx::FromRow)]
pub struct Backlog {
    pending: i64,
    oldest_seconds: f64,
    late: bool,
    scanning_off: bool,
    rechecks_paused: bool,
    removing_off: bool,
}

/// Refreshes the gauges that come from the database.
pub async fn sample_backlog(db: &PgPool) -> sqlx::Result<Backlog> {
    let query = "select pending, extract(epoch from oldest_pending_age)::float8 as oldest_seconds, late, scanning_off,
                 rechecks_paused, not removing as removing_off from quarantine.backlog, quarantine.current_policy";
    let backlog: Backlog = sqlx::query_as(query).fetch_one(db).await?;
    gauge!("lazaretto_pending_files").set(backlog.pending as f64);
    gauge!("lazaretto_oldest_pending_age_seconds").set(backlog.oldest_seconds);
    gauge!("lazaretto_scanning_off").set(u8::from(backlog.scanning_off));
    gauge!("lazaretto_rechecks_paused").set(u8::from(backlog.rechecks_paused));
    gauge!("lazaretto_removing_off").set(u8::from(backlog.removing_off));
    Ok(backlog)
}

/// Logs once each time that the backlog turns late, or rechecks pause.
pub async fn watch_backlog(db: PgPool, shutdown: CancellationToken) {
    let mut before = Backlog::default();
    while shutdown.run_until_cancelled(tokio::time::sleep(Duration::from_secs(5))).await.is_some() {
        METRICS.run_upkeep();
        let backlog = sample_backlog(&db).await.unwrap_or(before);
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
