//! Calls to the schema `chain`.

pub mod anchors;
pub mod drain;
pub mod export;
pub mod incidents;
pub mod installation;
pub mod proofs;
pub mod remote;
pub mod retention;
pub mod verification;
