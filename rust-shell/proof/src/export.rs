//! A family's events as NDJSON, for an auditor: a header, the rows in the order of their positions, and a count.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::value::RawValue;
use uuid::Uuid;

use crate::Boundary;
use crate::rows::{Row, Rules};

/// Version 2 adds lines for events that are gone.
pub const FORMATS: [&str; 2] = ["lazaretto.export.v1", "lazaretto.export.v2"];

/// What the database says of itself. None of it is signed.
#[derive(Deserialize)]
pub struct Header {
    pub format: String,
    pub family: String,
    pub exported_at: DateTime<Utc>,
    pub rules: Rules,
    pub anchor_seqs: BTreeMap<Uuid, i64>,
    pub purged: Vec<Purged>,
    /// Records of erasures. Each counts only if an anchor has its digest.
    #[serde(default)]
    pub erasures: Vec<String>,
    pub incidents: Vec<Incident>,
    pub acknowledged: Vec<Acknowledged>,
}

#[derive(Deserialize)]
pub struct Purged {
    pub instance: Uuid,
    #[serde(flatten)]
    pub boundary: Boundary,
}

#[derive(Deserialize)]
pub struct Incident {
    pub incident_id: i64,
    pub kind: String,
    pub detected_at: DateTime<Utc>,
    pub resolved_by: Option<String>,
    pub resolution_reason: Option<String>,
}

#[derive(Deserialize)]
pub struct Acknowledged {
    pub path: String,
    pub version: Option<String>,
    pub acknowledged_by: String,
    pub reason: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Event {
    pub instance: Uuid,
    pub epoch: i32,
    pub shard: i32,
    pub seq: i64,
    formula_version: i32,
    source: String,
    pub tenant: String,
    submitter: String,
    event_id: Uuid,
    pub received_at: DateTime<Utc>,
    previous_hash: String,
    event_hash: String,
    event_type: Option<String>,
    actor: Option<String>,
    resource: Option<String>,
    occurred_at: DateTime<Utc>,
    pub payload: Box<RawValue>,
}

/// The stub of an erased event, or the leaf of a purged one.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gap {
    pub gone: Cause,
    pub instance: Uuid,
    pub epoch: i32,
    pub shard: i32,
    pub seq: i64,
    pub tenant: String,
    previous_hash: Option<String>,
    pub event_hash: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Erased,
    Purged,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct End {
    pub events: u64,
}

impl Gap {
    pub fn stub<'a>(&'a self, source: &'a str) -> Row<'a> {
        Row {
            seq: self.seq,
            archived: false,
            archived_through: Some(0),
            formula_version: 0,
            source,
            tenant: &self.tenant,
            submitter: "",
            event_id: Uuid::nil(),
            received_at: DateTime::UNIX_EPOCH,
            previous_hash: self.previous_hash.as_deref().unwrap_or_default(),
            event_hash: &self.event_hash,
            event_type: None,
            actor: None,
            resource: None,
            occurred_at: DateTime::UNIX_EPOCH,
            payload: Some("{}"),
            oversized: false,
        }
    }
}

impl Event {
    /// Which table a row was in is no part of history, so an export does not say.
    pub fn row(&self) -> Row<'_> {
        Row {
            seq: self.seq,
            archived: false,
            archived_through: Some(0),
            formula_version: self.formula_version,
            source: &self.source,
            tenant: &self.tenant,
            submitter: &self.submitter,
            event_id: self.event_id,
            received_at: self.received_at,
            previous_hash: &self.previous_hash,
            event_hash: &self.event_hash,
            event_type: self.event_type.as_deref(),
            actor: self.actor.as_deref(),
            resource: self.resource.as_deref(),
            occurred_at: self.occurred_at,
            payload: Some(self.payload.get()),
            oversized: false,
        }
    }
}
