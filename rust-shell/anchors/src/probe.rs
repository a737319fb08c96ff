//! Finds out what this process's credentials can do to the store. SQL rates from that how well anchors are protected.

use anyhow::Result;
use serde::Serialize;
use uuid::Uuid;

use super::store::{AnchorStore, Put, in_time};
use crate::Unreachable;
use crate::s3::Failure;

pub const PROBES: &str = "probes/";

#[derive(Default, Serialize)]
pub struct Permissions {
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
    /// `prober` is emitter or verifier. The verifier writes nothing into a folder, which has the lowest rating anyway.
    pub async fn probe(&self, prober: &str) -> Result<Permissions, Unreachable> {
        let mut found = Permissions { is_bucket: matches!(self, Self::Bucket(_)), ..Permissions::default() };
        if !found.is_bucket && prober == "verifier" {
            return Ok(found);
        }
        let path = format!("{PROBES}{prober}-{}", Uuid::new_v4());
        in_time(async {
            let first = self.try_put(&path, false).await?;
            found.can_write = first.is_some();
            found.keeps_versions = first.flatten().is_some();
            found.ignores_conditions = self.try_put(&path, false).await?.is_some();
            found.can_overwrite = self.try_put(&path, true).await?.is_some();
            match self {
                Self::Folder(store) => found.can_delete = store.remove(path.clone()).await.is_ok(),
                Self::Bucket(store) => {
                    found.can_delete = match store.delete(&path, None).await {
                        Err(failure) if failure.is_denied() => false,
                        other => other.map(|_| true)?,
                    };
                    found.lock_retention = store.lock_retention().await?;
                }
            }
            anyhow::Ok(found)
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
