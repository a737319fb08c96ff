//! Logs and metrics. Neither ever holds a file's name, folder or content, a signature's name, or a secret.

pub mod watch;

use std::io::IsTerminal;
use std::sync::LazyLock;

use metrics::{counter, describe_counter, describe_gauge, describe_histogram, gauge};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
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
    describe_counter!("lazaretto_damaged_objects_total", "Downloads whose object was altered or missing");
    describe_counter!("lazaretto_failed_removals_total", "Tries to remove an object that left some of it in the store");
    describe_counter!("lazaretto_store_resumed_reads_total", "Reads from a bucket that broke off and were resumed");
    describe_counter!("lazaretto_http_requests_total", "Requests, by route and status");
    describe_histogram!("lazaretto_pass_duration_seconds", "From claim to settle");
    describe_gauge!("lazaretto_pending_files", "Files that wait for a verdict");
    describe_gauge!("lazaretto_oldest_pending_age_seconds", "How long the oldest of them has waited");
    describe_gauge!("lazaretto_definitions_age_seconds", "The age of this worker's definitions");
    describe_gauge!("lazaretto_definitions_aging", "1 while they are older than definitions_warn_age");
    describe_gauge!("lazaretto_scanner_fit", "1 while this worker's clamd and store are fit for scanning");
    describe_gauge!("lazaretto_removing_off", "1 while no bytes are removed, as after a restore");
    describe_gauge!("lazaretto_rechecks_paused", "1 while a burst of detections has rechecks paused");
    describe_gauge!("lazaretto_scanning_off", "1 while policy has scanning off");
    describe_gauge!("lazaretto_backlog_late", "1 while a live upload has waited past backlog_warn_age");
    describe_gauge!("lazaretto_role", "1 for each role that this process runs");
    describe_gauge!("lazaretto_database_up", "1 while the database answers this process and takes writes");
    describe_gauge!("lazaretto_stuck_webhooks", "Endpoints that are failing, or that a fault has paused");
    describe_gauge!("lazaretto_chain_breached", "1 while the family has an open incident");
    describe_gauge!("lazaretto_chain_failing", "1 while the family's status does not pass");
    describe_gauge!("lazaretto_chain_parked_events", "Events that wait for an operator's decision");
    describe_counter!("lazaretto_chain_breaches_total", "Breaches that this verifier has latched");
    describe_counter!("lazaretto_chain_successions_total", "Successors to a sealed chain that this verifier has met");
    // Prometheus sees no rise in a counter that starts at one.
    counter!("lazaretto_damaged_objects_total").increment(0);
    counter!("lazaretto_failed_removals_total").increment(0);
}

/// Lets an alert tell that a role runs nowhere, however the roles are spread over processes.
pub fn announce(role: &str) {
    gauge!("lazaretto_role", "role" => role.to_owned()).set(1);
}

pub fn render() -> String {
    METRICS.render()
}
