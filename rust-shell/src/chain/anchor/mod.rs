//! Anchors: manifests, their signatures, and the store that keeps them outside the database.

mod key;
mod signed;
mod store;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use uuid::Uuid;

pub use self::key::{SigningKey, is_key_id};
pub use self::signed::Signed;
pub use self::store::{AnchorStore, Put};
use super::format::{Tip, VERSION, ZERO_HASH};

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
    pub recovery_token: Uuid,
    pub issued_at: DateTime<Utc>,
    /// In a closure.
    pub next_shard_count: Option<i32>,
}

impl Manifest {
    pub fn path(&self) -> String {
        path(self.instance, &self.family, self.recovery_token, self.seq)
    }

    pub fn is_well_formed(&self) -> bool {
        self.domain == "lazaretto.manifest"
            && [self.version, self.formula_version, self.routing_version] == [VERSION; 3]
            && self.tips.len() == self.shard_count as usize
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
            && self.seq == before.seq + 1
            && (self.instance, &self.family, &self.source) == (before.instance, &before.family, &before.source)
            && self.recovery_token == before.recovery_token
            && match before.next_shard_count {
                Some(count) => (self.epoch, self.shard_count) == (before.epoch + 1, count),
                None => {
                    (self.epoch, self.shard_count) == (before.epoch, before.shard_count)
                        && self.tips.iter().zip(&before.tips).all(|(tip, was)| tip.seq > was.seq || tip == was)
                }
            }
    }
}

pub fn path(instance: Uuid, family: &str, recovery_token: Uuid, seq: i64) -> String {
    format!("{instance}/{family}/{recovery_token}/{seq:020}")
}
