//! What an audit found.

use chrono::{DateTime, Utc};
use lazaretto_proof::Kind;
use serde::Serialize;
use serde_json::Value;
use uuid::Uuid;

use super::Pin;

/// More than a person reads, and a bound on what a hostile export can make us hold.
const MOST_FINDINGS: usize = 1000;

#[derive(Default, Serialize)]
pub struct Report {
    pub family: String,
    pub instance: Uuid,
    pub passed: bool,
    pub exported_at: DateTime<Utc>,
    /// The newest anchor that the export had to reach.
    pub anchor_seq: i64,
    pub anchored_at: Option<DateTime<Utc>>,
    pub anchors_read: u64,
    /// How many anchors were signed after the export's date. The export need not reach their tips.
    pub anchors_newer: i64,
    /// Hashed afresh, and under a signature.
    pub events_proven: i64,
    pub events_unanchored: i64,
    pub events_purged: i64,
    /// A signed date that every purged event is older than.
    pub purged_existed_by: Option<DateTime<Utc>>,
    pub findings: Vec<Finding>,
    /// What is in order, and an auditor would still want to know.
    pub notes: Vec<String>,
    /// The events about the file in hand, oldest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<Vec<FileEvent>>,
    /// For the next audit, if this one passed.
    pub pin: Option<Pin>,
}

#[derive(Serialize)]
pub struct Finding {
    pub kind: String,
    pub detail: String,
}

#[derive(Serialize)]
pub struct FileEvent {
    pub instance: Uuid,
    pub received_at: DateTime<Utc>,
    pub tenant: String,
    pub epoch: i32,
    pub shard: i32,
    pub seq: i64,
    pub proven: bool,
    pub payload: Value,
}

impl Report {
    pub(super) fn find(&mut self, kind: &str, detail: impl Into<String>) {
        if self.findings.len() < MOST_FINDINGS {
            self.findings.push(Finding { kind: kind.to_owned(), detail: detail.into() });
        }
    }

    pub(super) fn find_in(&mut self, (epoch, shard): (i32, i32), kind: Kind, detail: &str) {
        self.find(&kind.to_string(), format!("epoch {epoch}, shard {shard}: {detail}"));
    }
}
