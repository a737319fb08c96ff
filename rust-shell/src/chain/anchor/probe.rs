//! Finds out what this process's credentials can do to the store. SQL turns that into a tier.

use anyhow::Result;
use object_store::{Error, PutMode};
use serde::Serialize;
use sqlx::PgPool;
use sqlx::types::Json;
use uuid::Uuid;

use super::store::{AnchorStore, in_time};
use crate::failure::Unreachable;

pub const PROBES: &str = "probes/";

#[derive(Default, Serialize)]
pub struct Facts {
    is_bucket: bool,
    pub can_write: bool,
    /// Whether a second create-if-absent went through.
    #[serde(skip)]
    pub ignores_conditions: bool,
    can_overwrite: bool,
    can_delete: bool,
    keeps_versions: bool,
    lock_retention: Option<String>,
}

impl AnchorStore {
    /// `prober` is emitter or verifier. The verifier writes nothing into a folder, whose tier is the lowest anyway.
    pub async fn probe(&self, prober: &str) -> Result<Facts, Unreachable> {
        let mut facts = Facts { is_bucket: matches!(self, Self::Bucket(_)), ..Facts::default() };
        if !facts.is_bucket && prober == "verifier" {
            return Ok(facts);
        }
        let path = format!("{PROBES}{prober}-{}", Uuid::new_v4());
        in_time(async {
            let first = self.try_put(&path, PutMode::Create).await?;
            facts.can_write = first.is_some();
            facts.keeps_versions = first.flatten().is_some();
            facts.ignores_conditions = self.try_put(&path, PutMode::Create).await?.is_some();
            facts.can_overwrite = self.try_put(&path, PutMode::Overwrite).await?.is_some();
            match self {
                Self::Folder(store) => facts.can_delete = store.remove(path.clone()).await.is_ok(),
                Self::Bucket(store) => {
                    facts.can_delete = store.delete(&self.key(&path)?).await?;
                    facts.lock_retention = store.lock_retention().await?;
                }
            }
            Ok(facts)
        })
        .await
    }

    /// None if the store refused, and otherwise the version that it gave.
    async fn try_put(&self, path: &str, mode: PutMode) -> Result<Option<Option<String>>> {
        match self.put(path, "probe", mode).await {
            Err(Error::AlreadyExists { .. } | Error::PermissionDenied { .. }) => Ok(None),
            other => Ok(Some(other?)),
        }
    }
}

impl Facts {
    pub async fn report(&self, pool: &PgPool, prober: &str) -> sqlx::Result<()> {
        sqlx::query("select chain.report_store($1, $2)").bind(prober).bind(Json(self)).execute(pool).await.map(drop)
    }
}
