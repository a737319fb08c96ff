//! A file as SQL shows it, and the calls that list files and decide on them, and what they return.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::types::Json;
use sqlx::{PgPool, Result};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

/// An uploaded file and its state.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct File {
    pub id: Uuid,
    pub folder: Option<String>,
    pub name: Option<String>,
    pub size_bytes: u64,
    /// Null until a resumable upload has been assembled.
    pub sha256: Option<String>,
    pub media_type: Option<String>,
    /// receiving, pending, complete or failed
    pub upload_state: String,
    /// pending, clean, infected, skipped or error
    pub scan_status: String,
    pub reason: Option<String>,
    /// The path of the part inside the file that gave the reason, if one did.
    pub part: Option<String>,
    /// The state in words that suit the uploader.
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
    /// Whether the content can be downloaded.
    pub viewable: bool,
    /// Whether nothing more is awaited.
    pub r#final: bool,
    /// unreviewed, accepted or rejected. Null for the holder of a ticket.
    pub review_status: Option<String>,
    /// Why the document was rejected, if the reviewer said.
    pub review_reason: Option<String>,
    pub revision: i32,
    pub scan: Option<Scan>,
    pub r#override: Option<Override>,
    pub uploaded_by: String,
    pub created_at: String,
    pub reviewed_by: Option<String>,
    pub reviewed_at: Option<String>,
    pub acceptance_revoked_at: Option<String>,
    pub deleted_at: Option<String>,
}

impl File {
    /// The scan status, unless the upload never got that far.
    pub fn status(&self) -> &str {
        if matches!(&*self.upload_state, "receiving" | "failed") { &self.upload_state } else { &self.scan_status }
    }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Scan {
    pub backend: Option<String>,
    pub engine: Option<String>,
    pub definitions: Option<String>,
    pub definitions_at: Option<String>,
    #[serde(default)]
    pub test_signatures: bool,
    pub scanned_at: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Override {
    pub by: String,
    pub at: String,
    pub reason: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Page {
    pub items: Vec<File>,
    pub next: Option<Uuid>,
}

/// What an uploader says about a file. It is all text here, because SQL judges it.
#[derive(Default, Serialize)]
pub struct Declared {
    pub name: Option<String>,
    pub folder: Option<String>,
    pub size: Option<String>,
    pub sha256: Option<String>,
    pub r#type: Option<String>,
    pub idempotency_key: Option<String>,
}

#[derive(Default, Serialize, Deserialize, clap::Args, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    /// Only files in this folder
    #[arg(long)]
    pub folder: Option<String>,
    /// pending, clean, infected, skipped or error
    #[arg(long)]
    pub scan_status: Option<String>,
    /// unreviewed, accepted or rejected
    #[arg(long)]
    pub review_status: Option<String>,
    /// Only files with this digest
    #[arg(long)]
    pub sha256: Option<String>,
    /// Where the page before ended
    #[arg(long)]
    pub cursor: Option<Uuid>,
    /// Files on a page, 1 to 1000 [default: 50]
    #[arg(long)]
    pub limit: Option<i32>,
}

/// A page of what a scan found inside a file.
#[derive(Deserialize, ToSchema)]
pub struct Contents {
    pub items: Vec<Part>,
    /// The next page's cursor, if there is one.
    pub next: Option<String>,
}

#[derive(Deserialize, ToSchema)]
pub struct Part {
    /// Such as `forms.zip/letter.pdf`. The uploader chose it, and it need not be unique.
    pub path: String,
    pub size_bytes: Option<u64>,
    pub media_type: Option<String>,
    pub sha256: Option<String>,
    /// clean, infected, skipped or error.
    pub status: String,
    pub reason: Option<String>,
    /// Any of macros, pdf_script, pdf_launch and executable.
    pub traits: Vec<String>,
}

/// Which page of a list that belongs to one file.
#[derive(Serialize, Deserialize, clap::Args, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The `next` of the page before
    #[arg(long)]
    pub cursor: Option<String>,
    /// Items on a page, 1 to 1000 [default: 1000]
    #[arg(long)]
    pub limit: Option<i32>,
}

#[derive(sqlx::FromRow)]
pub struct Opened {
    pub file_id: Uuid,
    pub object_key: Option<String>,
    pub generation: i32,
    pub name: String,
    pub media_type: String,
    #[sqlx(try_from = "i64")]
    pub size_bytes: u64,
    pub sha256: String,
    pub block_digests: Vec<u8>,
}

#[derive(Clone, Copy)]
pub enum Decision {
    Accept,
    Rescan,
}

pub async fn show(db: &PgPool, id: Uuid, caller: &Value) -> Result<File> {
    json(sqlx::query_scalar("select quarantine.show($1, $2)").bind(id).bind(caller).fetch_one(db).await)
}

pub async fn follow(db: &PgPool, id: Uuid, caller: &Value) -> Result<File> {
    json(sqlx::query_scalar("select quarantine.follow($1, $2)").bind(id).bind(caller).fetch_one(db).await)
}

pub async fn list(db: &PgPool, filter: &Filter, caller: &Value) -> Result<Page> {
    let call = sqlx::query_scalar("select quarantine.list($1, $2, $3, $4, $5, $6, $7)")
        .bind(&filter.folder)
        .bind(&filter.scan_status)
        .bind(&filter.review_status)
        .bind(&filter.sha256)
        .bind(filter.cursor)
        .bind(filter.limit);
    json(call.bind(caller).fetch_one(db).await)
}

pub async fn open(db: &PgPool, id: Uuid, headers_only: bool, caller: &Value) -> Result<Opened> {
    let call = sqlx::query_as("select * from quarantine.open($1, $2, $3)");
    call.bind(id).bind(headers_only).bind(caller).fetch_one(db).await
}

pub async fn open_link(db: &PgPool, secret_sha256: &[u8], headers_only: bool) -> Result<Opened> {
    let call = sqlx::query_as("select * from quarantine.open_link($1, $2)");
    call.bind(secret_sha256).bind(headers_only).fetch_one(db).await
}

pub async fn report_damage(db: &PgPool, key: &str, generation: i32, missing: bool) -> Result<bool> {
    let call = sqlx::query_scalar("select quarantine.report_damage($1, $2, $3)");
    call.bind(key).bind(generation).bind(missing).fetch_one(db).await
}

pub async fn decide(db: &PgPool, decision: Decision, id: Uuid, revision: Option<i32>, caller: &Value) -> Result<File> {
    let call = sqlx::query_scalar(match decision {
        Decision::Accept => "select quarantine.accept($1, $2, $3)",
        Decision::Rescan => "select quarantine.rescan($1, $2, $3)",
    });
    json(call.bind(id).bind(revision).bind(caller).fetch_one(db).await)
}

pub async fn reject(db: &PgPool, id: Uuid, reason: &str, revision: Option<i32>, caller: &Value) -> Result<File> {
    let call = sqlx::query_scalar("select quarantine.reject($1, $2, $3, $4)");
    json(call.bind(id).bind(revision).bind(caller).bind(reason).fetch_one(db).await)
}

pub async fn history(db: &PgPool, id: Uuid, paging: Paging, caller: &Value) -> Result<Value> {
    page(db, "select quarantine.history($1, $2, $3, $4)", id, paging, caller).await
}

pub async fn contents(db: &PgPool, id: Uuid, paging: Paging, caller: &Value) -> Result<Value> {
    page(db, "select quarantine.contents($1, $2, $3, $4)", id, paging, caller).await
}

pub async fn downloaders(db: &PgPool, id: Uuid, paging: Paging, caller: &Value) -> Result<Value> {
    page(db, "select quarantine.downloaders($1, $2, $3, $4)", id, paging, caller).await
}

async fn page(db: &PgPool, query: &'static str, id: Uuid, paging: Paging, caller: &Value) -> Result<Value> {
    sqlx::query_scalar(query).bind(id).bind(caller).bind(paging.cursor).bind(paging.limit).fetch_one(db).await
}

pub async fn r#override(db: &PgPool, id: Uuid, reason: &str, revision: Option<i32>, caller: &Value) -> Result<File> {
    let call = sqlx::query_scalar("select quarantine.override($1, $2, $3, $4)");
    json(call.bind(id).bind(reason).bind(revision).bind(caller).fetch_one(db).await)
}

pub async fn delete(db: &PgPool, id: Uuid, revision: Option<i32>, caller: &Value) -> Result<()> {
    sqlx::query("select quarantine.delete($1, $2, $3)").bind(id).bind(revision).bind(caller).execute(db).await?;
    Ok(())
}

fn json<T>(answer: Result<Json<T>>) -> Result<T> {
    answer.map(|Json(value)| value)
}
