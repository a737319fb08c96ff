//! The I/O shell around Lazaretto's SQL. A module uses only those that are listed before it.

pub mod config;

pub mod db;

pub mod store;

pub mod telemetry;

pub mod workers;

pub mod api;

pub mod console;

pub mod serve;

pub mod dev;

pub mod cli;

#[cfg(test)]
extern crate self as lazaretto;
#[cfg(test)]
#[path = "../../tests/cluster/mod.rs"]
mod cluster;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
