//! The I/O shell around Lazaretto's SQL. See `docs/architecture.md` for the map.

pub mod chain;
pub mod clamd;
pub mod cli;
pub mod config;
pub mod db;
pub mod dev;
pub mod failure;
pub mod http;
pub mod local;
pub mod scan;
pub mod serve;
pub mod store;
pub mod telemetry;
pub mod webhooks;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The host, the process, and something to tell containers with the same of both apart.
fn worker_name() -> String {
    let host = nix::unistd::gethostname().unwrap_or_default();
    format!("{}:{}:{:04x}", host.display(), std::process::id(), rand::random::<u16>())
}
