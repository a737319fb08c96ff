//! Some events of one tenant, each with its path to a signed root.

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use uuid::Uuid;

use crate::Manifest;
use crate::format::{self, Shard, UniqueKeys};
use crate::tree::{self, Hash, TenantTree};

pub const FORMAT: &str = "lazaretto.receipt.v1";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Receipt {
    pub format: String,
    pub anchor: String,
    pub transitions: Vec<String>,
    pub tree: TenantTree,
    pub events: Vec<Event>,
}

/// An event as a receipt or a tenant's export has it. Only a receipt gives its leaf and path.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Event {
    pub epoch: i32,
    pub shard: i32,
    pub seq: i64,
    source: String,
    tenant: String,
    submitter: String,
    event_id: String,
    received_at: String,
    previous_hash: Hash,
    event_hash: Hash,
    payload: Box<RawValue>,
    pub leaf: Option<u64>,
    pub path: Option<Vec<Hash>>,
}

/// An event that has the hash which it claims.
pub struct Hashed {
    pub leaf: Hash,
    pub received_at: DateTime<Utc>,
    pub payload: Value,
}

impl Event {
    pub fn check(&self, manifest: &Manifest, tree: &TenantTree) -> Result<Hashed> {
        let (event_id, received_at): (Uuid, DateTime<Utc>) = (self.event_id.parse()?, self.received_at.parse()?);
        let is_as_hashed = event_id.to_string() == self.event_id && format::utc(received_at) == self.received_at;
        ensure!(is_as_hashed, "its id or its time is not written as it is hashed");
        let text = self.payload.get();
        serde_json::from_str::<UniqueKeys>(text)?;
        ensure!(!format::has_unsafe_number(text), "a number is outside the fence");
        ensure!(tree::tenant_of(&manifest.family, &self.tenant, text) == tree.tenant, "it is another tenant's");

        let (instance, family, payload) = (manifest.instance, manifest.family.clone(), format::parse(text)?);
        // An envelope has neither the shard count nor the origin.
        let shard =
            Shard { instance, family, epoch: self.epoch, number: self.shard, count: 0, opened_from: String::new() };
        let hash = format::sha256(&shard.envelope(&format::Event {
            seq: self.seq,
            source: &self.source,
            tenant: &self.tenant,
            submitter: &self.submitter,
            event_id,
            received_at,
            previous_hash: &String::from(self.previous_hash),
            payload: &payload,
        }));
        ensure!(hash == String::from(self.event_hash), "it does not have the hash that it claims");
        Ok(Hashed { leaf: tree::leaf(self.epoch, self.shard, self.seq, self.event_hash), received_at, payload })
    }
}

impl Receipt {
    /// `manifest` is that of the receipt's anchor, whose signature and key the caller has checked.
    pub fn check(&self, manifest: &Manifest) -> Result<Vec<Hashed>> {
        ensure!(self.format == FORMAT && !self.events.is_empty(), "it is not a receipt for any event");
        manifest.require_tree(&self.tree)?;
        let check = |event: &Event| {
            let hashed = event.check(manifest, &self.tree)?;
            let (leaf, path) = event.leaf.zip(event.path.as_ref()).context("it has no path")?;
            let root = tree::climb(hashed.leaf, leaf, self.tree.size, path);
            ensure!(root == Some(self.tree.root), "its path does not lead to the tenant's root");
            Ok(hashed)
        };
        self.events.iter().zip(1..).map(|(event, nth)| check(event).with_context(|| format!("event {nth}"))).collect()
    }
}
