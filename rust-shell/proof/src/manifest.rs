//! What an anchor signs: where each shard of a family's chain ended, and the anchor before it.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::Signed;
use crate::format::{Tip, VERSION, ZERO_HASH, sha256};
use crate::tree::{Hash, TenantTree};

/// The database has the same limit. It is checked again because an audit takes memory for each shard.
const MOST_SHARDS: i32 = 64;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub domain: String,
    pub version: i32,
    pub kind: String,
    pub seq: i64,
    pub instance: Uuid,
    pub family: String,
    pub source: String,
    pub epoch: i32,
    pub formula_version: i32,
    pub routing_version: i32,
    pub shard_count: i32,
    /// One for each shard, in order.
    pub tips: Vec<Tip>,
    pub previous_hash: String,
    /// In version 1.
    pub recovery_token: Option<Uuid>,
    /// From version 2 on, as is `trees`.
    recovery_token_sha256: Option<String>,
    pub trees: Option<Trees>,
    /// In an erasure: the digest of its record.
    pub erasure_sha256: Option<String>,
    pub issued_at: DateTime<Utc>,
    /// In a closure.
    pub next_shard_count: Option<i32>,
    /// In an archive watermark or a purge boundary: one for each shard that it reaches into.
    #[serde(default)]
    pub boundaries: Vec<Boundary>,
    /// In a successor's genesis.
    pub succeeds: Option<Succession>,
}

/// The tree over every tenant's tree.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trees {
    pub count: u64,
    pub root: Hash,
    /// In an instance's first manifest with trees: how far each shard had been purged. Those events have no leaves.
    #[serde(default)]
    pub starts: Vec<Boundary>,
}

impl Trees {
    pub fn start(&self, epoch: i32, shard: i32) -> Option<&Tip> {
        self.starts.iter().find(|start| (start.epoch, start.shard) == (epoch, shard)).map(|start| &start.tip)
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Boundary {
    pub epoch: i32,
    pub shard: i32,
    #[serde(flatten)]
    pub tip: Tip,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Succession {
    pub incident_id: i64,
    pub incident_kind: String,
    pub reason_sha256: String,
    /// Every earlier instance of the family.
    pub instances: BTreeMap<Uuid, LastAnchor>,
}

/// Seq 0, and no hash, for an instance without a good anchor.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LastAnchor {
    pub seq: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
}

impl Manifest {
    pub fn token_sha256(&self) -> String {
        let disclosed = self.recovery_token.map(|token| sha256(&token.to_string()));
        disclosed.or_else(|| self.recovery_token_sha256.clone()).unwrap_or_default()
    }

    /// Where it belongs in the store, unless it was signed for another token.
    pub fn path(&self, token: Uuid) -> Option<String> {
        let Self { instance, family, seq, .. } = self;
        (sha256(&token.to_string()) == self.token_sha256()).then(|| format!("{instance}/{family}/{token}/{seq:020}"))
    }

    pub fn belongs_at(&self, path: &str) -> bool {
        let token = path.rsplit('/').nth(1).and_then(|token| token.parse().ok());
        token.and_then(|token| self.path(token)).is_some_and(|own| own == path)
    }

    pub fn require_tree(&self, tree: &TenantTree) -> anyhow::Result<()> {
        let is_signed = self.trees.as_ref().is_some_and(|trees| tree.is_among(trees));
        anyhow::ensure!(is_signed, "the tenant's tree does not lead to the root that the anchor signs");
        Ok(())
    }

    /// How far this anchor lets a shard be purged.
    pub fn purges_through(&self, epoch: i32, shard: i32) -> i64 {
        let boundary = self.boundaries.iter().find(|boundary| (boundary.epoch, boundary.shard) == (epoch, shard));
        boundary.filter(|_| self.kind == "purge_boundary").map_or(0, |boundary| boundary.tip.seq)
    }

    pub fn succeeds(&self, instance: Uuid) -> bool {
        self.succeeds.as_ref().is_some_and(|succession| succession.instances.contains_key(&instance))
    }

    pub fn is_well_formed(&self) -> bool {
        self.domain == "lazaretto.manifest"
            && [self.formula_version, self.routing_version] == [VERSION; 2]
            && (1..=2).contains(&self.version)
            && [self.recovery_token.is_none(), self.recovery_token_sha256.is_some(), self.trees.is_some()]
                == [self.version == 2; 3]
            && self.erasure_sha256.is_some() == (self.kind == "erasure" && self.version == 2)
            && (1..i64::MAX).contains(&self.seq)
            && (1..i32::MAX).contains(&self.epoch)
            && self.next_shard_count.iter().chain([&self.shard_count]).all(|count| (1..=MOST_SHARDS).contains(count))
            && self.tips.len() == self.shard_count as usize
            && self.tips.iter().all(|tip| tip.seq >= 0)
            && self.next_shard_count.is_some() == (self.kind == "epoch_closure")
    }

    /// Whether this is a genesis, or else carries the anchor before it on without taking anything back.
    pub fn follows(&self, previous: Option<&Signed>) -> bool {
        let Some(Signed { manifest: before, hash, .. }) = previous else {
            return self.seq == 1
                && self.kind == "genesis"
                && self.previous_hash == ZERO_HASH
                && self.tips.iter().all(|tip| tip.seq == 0);
        };
        self.previous_hash == *hash
            && self.kind != "genesis"
            && (before.trees.is_none() || self.trees.as_ref().is_some_and(|trees| trees.starts.is_empty()))
            && self.seq == before.seq + 1
            && (self.instance, &self.family, &self.source) == (before.instance, &before.family, &before.source)
            && match before.next_shard_count {
                Some(count) => (self.epoch, self.shard_count) == (before.epoch + 1, count),
                None => {
                    (self.epoch, self.shard_count) == (before.epoch, before.shard_count)
                        && self.tips.iter().zip(&before.tips).all(|(tip, was)| tip.seq > was.seq || tip == was)
                }
            }
    }
}
