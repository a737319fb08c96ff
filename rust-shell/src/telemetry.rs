//! Logs and metrics. Neither ever holds a file's name, folder or content, a signature's name, or a secret.

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::sync::LazyLock;
use std::time::Duration;

use metrics::{counter, describe_counter, describe_gauge, describe_histogram, gauge};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use sqlx::PgPool;
use tokio_util::sync::CancellationToken;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::config::Config;

const SECONDS: [f64; 12] = [0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0, 60.0, 150.0];

const SAMPLE_EVERY: Duration = Duration::from_secs(5);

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
    describe_counter!("lazaretto_damaged_objects_total", "Downloads whose object was altered or missing");
    describe_counter!("lazaretto_http_requests_total", "Requests, by route and status");
    describe_histogram!("lazaretto_pass_duration_seconds", "From claim to settle");
    describe_gauge!("lazaretto_pending_files", "Files that wait for a verdict");
    describe_gauge!("lazaretto_oldest_pending_age_seconds", "How long the oldest of them has waited");
    describe_gauge!("lazaretto_definitions_age_seconds", "The age of this worker's definitions");
    describe_gauge!("lazaretto_scanner_fit", "1 while this worker's clamd and store are fit for scanning");
    describe_gauge!("lazaretto_removing_off", "1 while no bytes are removed, as after a restore");
    describe_gauge!("lazaretto_rechecks_paused", "1 while a burst of detections has rechecks paused");
    describe_gauge!("lazaretto_scanning_off", "1 while policy has scanning off");
    describe_gauge!("lazaretto_backlog_late", "1 while a live upload has waited past backlog_warn_age");
    describe_gauge!("lazaretto_role", "1 for each role that this process runs");
    describe_gauge!("lazaretto_database_up", "1 while the database answers each role of this process");
    describe_gauge!("lazaretto_stuck_webhooks", "Endpoints that are failing, or that a fault has paused");
    describe_gauge!("lazaretto_chain_breached", "1 while the family has an open incident");
    describe_gauge!("lazaretto_chain_failing", "1 while the family's status does not pass");
    describe_gauge!("lazaretto_chain_parked_events", "Events that wait for an operator's decision");
    describe_counter!("lazaretto_chain_breaches_total", "Breaches that this verifier has latched");
    // Prometheus sees no rise in a counter that starts at one.
    counter!("lazaretto_damaged_objects_total").increment(0);
}

/// Lets an alert tell that a role runs nowhere, however the roles are spread over processes.
pub fn announce(role: &str) {
    gauge!("lazaretto_role", "role" => role.to_owned()).set(1);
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
    gauge!("lazaretto_backlog_late").set(u8::from(backlog.late));
    gauge!("lazaretto_scanning_off").set(u8::from(backlog.scanning_off));
    gauge!("lazaretto_rechecks_paused").set(u8::from(backlog.rechecks_paused));
    gauge!("lazaretto_removing_off").set(u8::from(backlog.removing_off));
    Ok(backlog)
}

/// Logs once each time that the backlog turns late, or rechecks pause.
pub async fn watch_backlog(db: PgPool, shutdown: CancellationToken) {
    let mut before = Backlog::default();
    while rest(&shutdown).await {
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

pub async fn watch_databases(databases: Vec<PgPool>, shutdown: CancellationToken) {
    while rest(&shutdown).await {
        let pings = futures::future::try_join_all(databases.iter().map(|db| sqlx::query("select").execute(db)));
        gauge!("lazaretto_database_up").set(u8::from(sample(&shutdown, pings).await.is_some()));
    }
}

pub async fn watch_webhooks(db: PgPool, shutdown: CancellationToken) {
    let query = "select count(*) from quarantine.webhook_list
                 where state = 'failing' or paused_for in ('endpoint_gone', 'cursor_gone')";
    while rest(&shutdown).await {
        if let Some(stuck) = sample(&shutdown, sqlx::query_scalar::<_, i64>(query).fetch_one(&db)).await {
            gauge!("lazaretto_stuck_webhooks").set(stuck as f64);
        }
    }
}

pub async fn watch_chain(db: PgPool, shutdown: CancellationToken) {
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
