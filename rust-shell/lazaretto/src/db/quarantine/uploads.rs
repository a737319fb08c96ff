//! The ways in: a plain upload, a resumable one, and an import.

use chrono::{DateTime, Utc};
use futures::FutureExt;
use serde::Serialize;
use serde_json::{Value, json};
use sqlx::types::Json;
use uuid::Uuid;

use super::files::{File, Metadata};
use crate::db::Db;
use crate::db::batch::{Batcher, Items, Outcome};

/// What an uploader says about a file. It is all text here, because SQL judges it.
#[derive(Default, Serialize)]
pub struct Declared {
    pub name: Option<String>,
    pub folder: Option<String>,
    pub size: Option<String>,
    pub sha256: Option<String>,
    pub r#type: Option<String>,
    pub idempotency_key: Option<String>,
    pub metadata: Metadata,
}

text_enums! {
    Registration { Created, Replayed, SizeMismatch, ChecksumMismatch }
}

rows! {
    Admitted { max_bytes: i64, object_key: String }
    Registered { outcome: Registration, file: Json<File> }
    Resumable {
        file_id: Uuid,
        size_bytes: i64,
        received: i64,
        expires_at: Option<DateTime<Utc>>,
        metadata: Option<String>,
    }
    NextPart {
        max_bytes: i64,
        /// None if every byte has arrived.
        object_key: Option<String>,
    }
    /// It has one of the three: the file from an earlier run, a key to copy to, or why it is left out.
    BegunImport { file_id: Option<Uuid>, object_key: Option<String>, refusal: Option<String> }
}

calls! {
    admit(uploads: Items<'_>) -> all Admitted = "select * from quarantine.admit($1)";
    reserve_objects(keys: Items<'_>) -> all String = "select * from quarantine.reserve_objects($1)";
    register(uploads: Items<'_>) -> all Registered = "select * from quarantine.register_batch($1)";

    begin(size: i64, declared: Json<Declared>, tus_metadata: Option<&str>, caller: &Value) -> one Resumable =
        "select * from quarantine.begin_upload($1, $2, $3, $4)";
    status(id: Uuid, caller: &Value) -> one Resumable = "select * from quarantine.upload_status($1, $2)";
    reserve_part(id: Uuid, offset: i64, caller: &Value) -> one NextPart =
        "select * from quarantine.reserve_part($1, $2, $3)";
    add_part(id: Uuid, offset: i64, key: &str, size: i64, sha256: &str, caller: &Value) -> one Resumable =
        "select * from quarantine.add_part($1, $2, $3, $4, $5, $6)";
    cancel(id: Uuid, caller: &Value) -> one () = "select quarantine.cancel_upload($1, $2)";

    begin_imports(tenant: &str, items: Value) -> all BegunImport = "select * from quarantine.begin_imports($1, $2)";
    finish_imports(tenant: &str, items: Value) -> all Uuid = "select quarantine.finish_imports($1, $2)";
}

/// The three calls of a plain upload, each batched with those of other requests.
pub struct Uploads {
    admit: Batcher<Admitted>,
    reserve: Batcher<String>,
    register: Batcher<Registered>,
}

impl Uploads {
    pub fn start(db: &Db) -> Self {
        Self {
            admit: Batcher::start(db.clone(), |db, items| admit(db, items).boxed()),
            reserve: Batcher::start(db.clone(), |db, items| reserve_objects(db, items).boxed()),
            register: Batcher::start(db.clone(), |db, items| register(db, items).boxed()),
        }
    }

    pub async fn admit(&self, declared: &Declared, size: Option<u64>, caller: &Value) -> Outcome<Admitted> {
        let size = size.map(|size| i64::try_from(size).unwrap_or(i64::MAX));
        self.admit.ask(json!({"declared": declared, "size_bytes": size, "caller": caller})).await
    }

    /// Queues the object's removal, which `register` cancels. Call this before completing the object.
    pub async fn reserve(&self, key: &str) -> Outcome<()> {
        self.reserve.ask(key.into()).await.map(drop)
    }

    pub async fn register(&self, stored: &Stored, declared: &Declared, caller: &Value) -> Outcome<Registered> {
        let Stored { key, size, sha256 } = stored;
        let upload = json!({
            "object_key": key, "size_bytes": size, "sha256": sha256, "declared": declared, "caller": caller,
            "reserved": true,
        });
        self.register.ask(upload).await
    }
}

/// A durable object.
pub struct Stored {
    pub key: String,
    pub size: u64,
    pub sha256: String,
}
