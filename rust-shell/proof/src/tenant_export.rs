//! One tenant's events as NDJSON: a header, a line for each leaf of its tree, and what accounts for the gaps.

use serde::Deserialize;

use crate::tree::{Hash, TenantTree};

pub const FORMAT: &str = "lazaretto.tenant_export.v1";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Header {
    pub format: String,
    pub family: String,
    pub anchor: String,
    pub tree: TenantTree,
}

/// The leaf of an event that is gone. A whole event is a [`crate::receipt::Event`].
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gap {
    pub gone: crate::export::Cause,
    pub epoch: i32,
    pub shard: i32,
    pub seq: i64,
    pub event_hash: Hash,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct End {
    pub events: u64,
    pub transitions: Vec<String>,
    /// The newest anchor of the kind `purge_boundary`.
    pub purge: Option<String>,
    pub erasures: Vec<Erasure>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Erasure {
    pub anchor: String,
    pub record: String,
}
