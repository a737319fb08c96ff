//! What the database says there is to verify.

use serde::Deserialize;
use serde_json::Value;
use sqlx::PgPool;
use uuid::Uuid;

use super::rows::Rules;
use crate::chain::anchor::Succession;
use crate::chain::format::Shard;

#[derive(Deserialize)]
pub struct Work {
    pub log: Log,
    pub breached: bool,
    pub family_due: bool,
    pub shards: Vec<DueShard>,
}

/// One family's chain, and the rules that its rows must keep.
#[derive(Clone, Deserialize)]
pub struct Log {
    pub family: String,
    pub instance_id: Uuid,
    #[serde(flatten)]
    pub rules: Rules,
    pub succeeds: Option<Succession>,
    pub trusted_anchor_seq: Option<i64>,
}

impl Log {
    /// Whether an instance was given up for this one. The genesis must say the same.
    pub fn has_sealed(&self, instance: Uuid) -> bool {
        instance != self.instance_id && self.succeeds.as_ref().is_some_and(|all| all.instances.contains_key(&instance))
    }
}

#[derive(Deserialize)]
pub struct DueShard {
    #[serde(flatten)]
    pub place: Place,
    pub r#loop: String,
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
    pub async fn read(pool: &PgPool, application: Option<&str>) -> sqlx::Result<Vec<Self>> {
        let read = sqlx::query_scalar("select * from chain.verifier_work($1)").bind(application);
        let families: Vec<Value> = read.fetch_all(pool).await?;
        let decode = |family: &Value| {
            let name = family["log"]["family"].as_str();
            Self::deserialize(family).inspect_err(|error| tracing::error!(name, %error, "unreadable topology")).ok()
        };
        Ok(families.iter().filter_map(decode).collect())
    }
}

impl Place {
    pub fn of(&self, log: &Log) -> Shard {
        Shard {
            instance: log.instance_id,
            family: log.family.clone(),
            epoch: self.epoch,
            number: self.shard,
            count: self.shard_count,
            opened_from: self.opened_from.clone(),
        }
    }
}
