//! The I/O shell around Lazaretto's SQL. See `docs/architecture.md` for the map.

pub mod config;
pub mod db;
pub mod failure;
pub mod local;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
