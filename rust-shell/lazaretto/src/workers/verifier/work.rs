//! What the database says there is to verify.

use lazaretto_proof::Succession;
use lazaretto_proof::format::Shard;
use lazaretto_proof::rows::Rules;
use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

use crate::db::Db;
use crate::db::chain::verification::{self, Loop};

#[derive(Deserialize)]
pub struct Work {
    #[serde(rename = "log")]
    pub chain: Chain,
    pub breached: bool,
    pub family_due: bool,
    pub shards: Vec<DueShard>,
}

/// One family's chain, and the rules that its rows must keep.
#[derive(Clone, Deserialize)]
pub struct Chain {
    pub family: String,
    pub instance_id: Uuid,
    #[serde(flatten)]
    pub rules: Rules,
    pub succeeds: Option<Succession>,
    pub trusted_anchor_seq: Option<i64>,
}

impl Chain {
    /// Whether `instance` is a sealed predecessor of this one. The genesis must say the same.
    pub fn has_sealed(&self, instance: Uuid) -> bool {
        instance != self.instance_id && self.succeeds.as_ref().is_some_and(|all| all.instances.contains_key(&instance))
    }
}

#[derive(Deserialize)]
pub struct DueShard {
    #[serde(flatten)]
    pub place: Place,
    pub r#loop: Loop,
    pub cursor_seq: Option<i64>,
}

#[derive(Deserialize)]
pub struct Place {
    pub epoch: i32,
    pub shard: i32,
    pub shard_count: i32,
    pub opened_from: String,
}

impl Work {
    /// A family that cannot be read is left to go stale, and the others are still verified.
    pub async fn read(db: &Db, application: Option<&str>) -> sqlx::Result<Vec<Self>> {
        let families = verification::work(db, application).await?;
        let decode = |family: &Value| {
            let name = family["log"]["family"].as_str();
            Self::deserialize(family).inspect_err(|error| tracing::error!(name, %error, "unreadable topology")).ok()
        };
        Ok(families.iter().filter_map(decode).collect())
    }
}

impl Place {
    pub fn of(&self, chain: &Chain) -> Shard {
        Shard {
            instance: chain.instance_id,
            family: chain.family.clone(),
            epoch: self.epoch,
            number: self.shard,
            count: self.shard_count,
            opened_from: self.opened_from.clone(),
        }
    }
}
