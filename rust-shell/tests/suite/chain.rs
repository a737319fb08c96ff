//! The audit chain, on the real binary and a real PostgreSQL.

mod alone;
mod anchors;
mod attacks;
mod audit;
mod cli;
mod crashes;
mod erasure;
mod format;
mod ingest;
mod leases;
mod memory;
mod outsider;
mod parking;
pub mod proofs;
mod pruning;
mod reading;
mod remote;
mod restores;
mod retention;
pub mod rig;
mod signatures;
mod store;
mod tamper;
mod trees;
