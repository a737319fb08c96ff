//! What an audit found.

use chrono::{DateTime, Utc};
use lazaretto_proof::Kind;
use lazaretto_proof::erasure::Record;
use serde::Serialize;
use serde_json::Value;
use uuid::Uuid;

use super::Pin;

/// More than a person reads, and a bound on what a hostile export can make us hold.
const MOST_FINDINGS: usize = 1000;

#[derive(Default, Serialize)]
pub struct Report {
    pub subject: Subject,
    /// Of a receipt or a tenant's export.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tenant: Option<String>,
    pub family: String,
    pub instance: Uuid,
    pub passed: bool,
    /// Only a family's export has a date of its own. Other proofs have their anchor's.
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
    pub events_erased: i64,
    pub erasures: Vec<Erasure>,
    pub findings: Vec<Finding>,
    /// What a pass takes on trust.
    pub relies_on: Vec<&'static str>,
    /// What is in order, and an auditor would still want to know.
    pub notes: Vec<String>,
    /// A receipt's events.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<FileEvent>,
    /// The events about the file in hand, oldest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<Vec<FileEvent>>,
    /// For the next audit, if this one passed.
    pub pin: Option<Pin>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    #[default]
    FamilyExport,
    TenantExport,
    Receipt,
}

#[derive(Serialize)]
pub struct Erasure {
    pub erasure_id: Uuid,
    pub tenant: String,
    pub events: usize,
    pub requested_by: String,
    pub requested_at: DateTime<Utc>,
    pub signed_at: DateTime<Utc>,
}

#[derive(Serialize)]
pub struct Finding {
    pub kind: String,
    pub detail: String,
}

#[derive(Clone, Serialize)]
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
    pub(super) fn note_erasure(&mut self, record: Record, signed_at: DateTime<Utc>) {
        let Record { erasure_id, tenant, requested_by, requested_at, stubs, .. } = record;
        self.erasures.push(Erasure { erasure_id, tenant, events: stubs.len(), requested_by, requested_at, signed_at });
    }

    /// Says what the proven events in `file` show of the bytes with this digest.
    pub(super) fn judge_file(&mut self, sha256: &str) {
        let Some(events) = &mut self.file else { return };
        events.sort_by_key(|event| event.received_at);
        let scans = events.iter().filter(|event| event.proven && event.payload["type"] == "file.scan_completed");
        let scans: Vec<_> = scans.map(|event| event.payload["data"]["scan"].clone()).collect();
        let elsewhere = "Events that were purged or erased, or are of an earlier instance, are not proven here";
        if !events.iter().any(|event| event.proven) {
            self.find("file_unknown", format!("no proven event is about bytes with the SHA-256 {sha256}. {elsewhere}"));
        } else if !scans.iter().any(|scan| scan["backend"] == "clamd") {
            self.notes.push(format!("NO SCAN of the file is proven. {elsewhere}."));
        } else if !scans.iter().any(|scan| scan["backend"] == "clamd" && scan["test_signatures"] != true) {
            self.notes.push("NO REAL SCAN of the file is proven: it met only test signatures.".into());
        }
        if scans.iter().any(|scan| scan["backend"] == "none") {
            self.notes.push("WARNING: the file PASSED UNSCANNED while scanning was off.".into());
        }
    }

    pub(super) fn find(&mut self, kind: &str, detail: impl Into<String>) {
        if self.findings.len() < MOST_FINDINGS {
            self.findings.push(Finding { kind: kind.to_owned(), detail: detail.into() });
        }
    }

    pub(super) fn find_in(&mut self, (epoch, shard): (i32, i32), kind: Kind, detail: &str) {
        self.find(&kind.to_string(), format!("epoch {epoch}, shard {shard}: {detail}"));
    }
}
