//! The three calls of an upload, each batched with those of other requests.

use serde_json::{Value, json};
use sqlx::PgPool;
use sqlx::types::Json;

use super::batch::{Batcher, Outcome};
use super::files::{Declared, File};
use crate::store::Stored;

pub struct Uploads {
    admit: Batcher<(i64, String)>,
    reserve: Batcher<(String,)>,
    register: Batcher<(String, Json<File>)>,
}

impl Uploads {
    pub fn start(db: &PgPool) -> Self {
        Self {
            admit: Batcher::start(db.clone(), "select * from quarantine.admit($1)"),
            reserve: Batcher::start(db.clone(), "select * from quarantine.reserve_objects($1)"),
            register: Batcher::start(db.clone(), "select * from quarantine.register_batch($1)"),
        }
    }

    /// The most bytes to accept, and the key to store them under.
    pub async fn admit(&self, declared: &Declared, size: Option<u64>, caller: &Value) -> Outcome<(u64, String)> {
        let size = size.map(|size| i64::try_from(size).unwrap_or(i64::MAX));
        let (limit, key) = self.admit.ask(json!({"declared": declared, "size_bytes": size, "caller": caller})).await?;
        Ok((limit as u64, key))
    }

    /// Has the object removed unless it is registered soon. It must not be completed before this succeeds.
    pub async fn reserve(&self, key: &str) -> Outcome<()> {
        self.reserve.ask(key.into()).await.map(drop)
    }

    /// The outcome, and the file.
    pub async fn register(&self, stored: &Stored, declared: &Declared, caller: &Value) -> Outcome<(String, File)> {
        let Stored { key, size, sha256 } = stored;
        let upload = json!({
            "object_key": key, "size_bytes": size, "sha256": sha256, "declared": declared, "caller": caller,
            "reserved": true,
        });
        let (outcome, Json(file)) = self.register.ask(upload).await?;
        Ok((outcome, file))
    }
}
