//! Finds out what this process's credentials can do to the store. SQL turns that into a tier.

use anyhow::Result;
use serde::Serialize;
use sqlx::PgPool;
use sqlx::types::Json;
use uuid::Uuid;

use super::store::{AnchorStore, Put, in_time};
use crate::failure::Unreachable;
use crate::store::s3::Failure;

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
            let first = self.try_put(&path, false).await?;
            facts.can_write = first.is_some();
            facts.keeps_versions = first.flatten().is_some();
            facts.ignores_conditions = self.try_put(&path, false).await?.is_some();
            facts.can_overwrite = self.try_put(&path, true).await?.is_some();
            match self {
                Self::Folder(store) => facts.can_delete = store.remove(path.clone()).await.is_ok(),
                Self::Bucket(store) => {
                    facts.can_delete = match store.delete(&path, None).await {
                        Err(failure) if failure.is_denied() => false,
                        other => other.map(|_| true)?,
                    };
                    facts.lock_retention = store.lock_retention().await?;
                }
            }
            anyhow::Ok(facts)
        })
        .await
    }

    /// None if the store refused, and otherwise the version that it gave.
    async fn try_put(&self, path: &str, replace: bool) -> Result<Option<Option<String>>> {
        match self.put(path, "probe", replace).await {
            Ok(Put::Written { version }) => Ok(Some(version)),
            Err(error) if !error.downcast_ref().is_some_and(Failure::is_denied) => Err(error),
            _ => Ok(None),
        }
    }
}

impl Facts {
    pub async fn report(&self, pool: &PgPool, prober: &str) -> sqlx::Result<()> {
        sqlx::query("select chain.report_store($1, $2)").bind(prober).bind(Json(self)).execute(pool).await.map(drop)
    }
}
