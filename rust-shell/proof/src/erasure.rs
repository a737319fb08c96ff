//! What an anchor of the kind `erasure` commits to. Nothing else allows a stub in the place of an event.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use uuid::Uuid;

use crate::format::{VERSION, sha256};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    domain: String,
    version: i32,
    pub erasure_id: Uuid,
    pub tenant: String,
    pub requested_by: String,
    pub requested_at: DateTime<Utc>,
    pub stubs: Vec<Stub>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stub {
    pub epoch: i32,
    pub shard: i32,
    pub seq: i64,
    pub previous_hash: String,
    pub event_hash: String,
}

impl Record {
    /// None unless the text is a record, and the one whose digest a manifest has.
    pub fn open(text: &str, signed_sha256: &str) -> Option<Self> {
        let record: Self = serde_json::from_str(text).ok().filter(|_| sha256(text) == signed_sha256)?;
        (record.domain == "lazaretto.erasure" && record.version == VERSION).then_some(record)
    }
}

/// The stubs that signed records allow in one instance, each with its tenant.
#[derive(Default)]
pub struct Stubs(BTreeMap<(i32, i32, i64), (String, Stub)>);

impl Stubs {
    pub fn allow(&mut self, record: &Record) {
        for stub in &record.stubs {
            self.0.insert((stub.epoch, stub.shard, stub.seq), (record.tenant.clone(), stub.clone()));
        }
    }

    pub fn find(&self, tenant: &str, epoch: i32, shard: i32, seq: i64) -> Option<&Stub> {
        self.0.get(&(epoch, shard, seq)).filter(|(owner, _)| owner == tenant).map(|(_, stub)| stub)
    }
}
