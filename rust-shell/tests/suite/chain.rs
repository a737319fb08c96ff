//! The audit chain, on the real binary and a real PostgreSQL.

mod anchors;
mod chaos;
mod cli;
mod format;
mod ingest;
mod leases;
mod memory;
mod reading;
pub mod rig;
mod tamper;
