//! For the OpenAPI document: the shapes of bodies that pass through the shell untyped. schemathesis keeps them true.

use std::collections::BTreeMap;

use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct Binary(pub Vec<u8>);

#[derive(IntoParams)]
#[into_params(names("Tus-Resumable"), parameter_in = Header)]
pub struct TusVersion(#[param(example = "1.0.0", pattern = r"^1\.0\.0$")] pub String);

#[derive(ToSchema)]
pub struct UploadForm {
    #[schema(value_type = String, format = Binary)]
    pub file: Vec<u8>,
    #[schema(nullable = false)]
    pub folder: Option<String>,
}

/// An RFC 9457 problem document.
#[derive(ToSchema)]
pub struct Problem {
    pub r#type: String,
    pub title: String,
    pub status: u16,
    /// Stable, for programs.
    pub code: String,
    /// For people.
    pub detail: String,
}

#[derive(ToSchema)]
pub struct Ticket {
    /// The browser sends this as its bearer token.
    pub token: String,
    pub folder: String,
    pub max_bytes: u64,
    pub types: Vec<String>,
    pub metadata: BTreeMap<String, String>,
    pub max_files: u32,
    pub expires_at: String,
}

#[derive(ToSchema)]
pub struct Changes {
    #[schema(nullable = false)]
    pub name: Option<String>,
    /// Null takes the file out of its folder.
    pub folder: Option<String>,
    /// Merged into the file's. A null removes a key.
    pub metadata: Option<BTreeMap<String, Option<String>>>,
}

#[derive(ToSchema)]
pub struct Usage {
    pub tenant: String,
    pub files: u64,
    pub bytes: u64,
    /// Null if there is no such quota.
    pub quota_files: Option<u64>,
    pub quota_bytes: Option<u64>,
}

#[derive(ToSchema)]
pub struct Downloaders {
    pub items: Vec<Downloader>,
    /// The next page's cursor, if there is one.
    pub next: Option<String>,
}

#[derive(ToSchema)]
pub struct Downloader {
    pub actor: String,
    pub downloads: u64,
    pub first_at: String,
    pub last_at: String,
}

#[derive(ToSchema)]
pub struct FeedEvent {
    pub id: Uuid,
    pub r#type: Option<String>,
    pub timestamp: String,
    pub actor: Option<String>,
    /// Only without `family`.
    pub file_id: Option<Uuid>,
    #[schema(value_type = Option<Object>)]
    pub data: (),
    /// These four only with `family`.
    pub family: Option<String>,
    pub resource: Option<String>,
    pub submitter: Option<String>,
    #[schema(value_type = Option<Object>)]
    pub payload: (),
    pub cursor: String,
}

/// An event of the family `audit`. Other families have fields of their own.
#[derive(ToSchema)]
pub struct NewEvent {
    /// Makes a retry harmless.
    pub event_id: Option<Uuid>,
    pub r#type: String,
    pub actor: String,
    pub resource: String,
    #[schema(format = DateTime)]
    pub occurred_at: Option<String>,
    #[schema(value_type = Option<Object>)]
    pub data: (),
}

#[derive(ToSchema)]
pub struct EventIds {
    pub event_ids: Vec<Uuid>,
}

#[derive(ToSchema)]
pub struct Events {
    pub items: Vec<Event>,
    /// The next page's cursor, if there is one.
    pub next: Option<String>,
}

#[derive(ToSchema)]
pub struct Event {
    pub event_id: Uuid,
    pub r#type: Option<String>,
    pub actor: Option<String>,
    pub resource: Option<String>,
    pub occurred_at: String,
    pub received_at: String,
    pub submitter: String,
    #[schema(value_type = Object)]
    pub payload: (),
    /// Null while the event is staged.
    pub position: Option<Position>,
    pub event_hash: Option<String>,
    pub anchored: bool,
}

#[derive(ToSchema)]
pub struct Position {
    pub instance: Uuid,
    pub family: String,
    pub epoch: u32,
    pub shard: u32,
    pub seq: u64,
}

#[derive(ToSchema)]
pub struct ChainStatus {
    /// breached, error, stale, unknown, verifying or healthy
    pub status: String,
    pub passing: bool,
    pub backlog: u64,
}

#[derive(ToSchema)]
pub struct Attestation {
    pub event_id: Uuid,
    pub position: Position,
    pub event_hash: String,
    pub received_at: String,
    /// The trusted anchor, with its `jws`.
    #[schema(value_type = Object)]
    pub anchor: (),
}

#[derive(ToSchema)]
pub struct QueuedJob {
    pub job_id: Uuid,
    pub poll_url: String,
}

#[derive(ToSchema)]
pub struct Job {
    pub job_id: Uuid,
    pub family: String,
    pub r#loop: String,
    /// queued, running, ok or failed
    pub state: String,
    pub error_code: Option<String>,
    pub events_checked: u64,
    pub events_total: Option<u64>,
}
