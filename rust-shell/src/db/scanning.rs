//! The calls that a scan worker makes.

use std::collections::BTreeMap;

use itertools::Itertools;
use lazaretto_unpack::{Part, Summary};
use serde::Serialize;
use sqlx::types::Json;
use sqlx::{PgExecutor, PgPool, Result};
use uuid::Uuid;

use super::batch::{self, Outcome};
use crate::clamd::reply::Version;
use crate::config::Config;

/// What a worker has room for.
pub struct Capacity {
    pub slots: usize,
    pub large_slots: usize,
    pub ahead: usize,
    pub busy: bool,
}

#[derive(Serialize, sqlx::FromRow)]
pub struct Claim {
    pub file_id: Uuid,
    pub token: Uuid,
    pub generation: i32,
    #[serde(skip)]
    pub object_key: String,
    #[serde(skip)]
    #[sqlx(try_from = "i64")]
    pub size_bytes: u64,
    #[serde(skip)]
    pub scan: bool,
    #[serde(skip)]
    pub alone: bool,
    #[serde(skip)]
    pub large: bool,
    #[serde(skip)]
    pub recheck: bool,
    /// With these, `object_key` is where to assemble them.
    #[serde(skip)]
    pub part_keys: Option<Vec<String>>,
    #[serde(skip)]
    pub part_sizes: Option<Vec<i64>>,
}

/// What one read of a file showed.
#[derive(Default, Serialize)]
pub struct Facts {
    /// Why there is nothing more to tell.
    pub unfinished: Option<&'static str>,
    /// The share of the deadline that went by before the pass, or while it waited for the store.
    pub waited: f32,
    pub missing: bool,
    #[serde(flatten)]
    pub read: Option<Read>,
    pub part_digests: Option<String>,
    #[serde(flatten)]
    pub answer: Option<Answer>,
    #[serde(flatten)]
    pub contents: Option<Contents>,
    #[serde(flatten)]
    pub provenance: Option<Provenance>,
}

impl Facts {
    pub fn unfinished(cause: &'static str) -> Self {
        Self { unfinished: Some(cause), ..Self::default() }
    }
}

#[derive(Serialize)]
pub struct Read {
    pub size_bytes: u64,
    pub sha256: String,
    pub block_digests: String,
}

/// What clamd said to one scan.
#[derive(Clone, Serialize)]
pub struct Answer {
    pub answer: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
}

impl Answer {
    pub fn plain(answer: &'static str) -> Self {
        Self { answer, signature: None }
    }
}

/// What the unpacker found.
#[derive(Serialize)]
pub struct Contents {
    #[serde(flatten)]
    summary: Summary,
    parts: Vec<SeenPart>,
    type_names: BTreeMap<String, Vec<String>>,
}

#[derive(Serialize)]
pub struct SeenPart {
    #[serde(flatten)]
    pub part: Part,
    #[serde(flatten)]
    pub answer: Option<Answer>,
}

impl Contents {
    pub fn new(summary: Summary, parts: Vec<SeenPart>) -> Self {
        let types = parts.iter().flat_map(|seen| &seen.part.media_type).chain([&summary.media_type]).unique();
        let type_names = types.map(|name| (name.clone(), lazaretto_unpack::type_names(name))).collect();
        Self { summary, parts, type_names }
    }
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Provenance {
    #[serde(flatten)]
    pub version: Version,
    pub test_signatures: bool,
}

#[derive(sqlx::FromRow)]
pub struct Settled {
    pub file_id: Uuid,
    pub outcome: String,
    pub reason: Option<String>,
}

/// What a worker knows of its store, its unpacker and its clamd.
#[derive(Serialize)]
pub struct Report {
    pub store_reachable: bool,
    pub may_skip: bool,
    pub deadline: String,
    /// What confines the unpacker, if there is one that works.
    pub unpacker: Option<Vec<String>>,
    #[serde(flatten)]
    pub clamd: Option<Proof>,
}

impl Report {
    pub fn new(config: &Config, store_reachable: bool, unpacker: Option<Vec<String>>, clamd: Option<Proof>) -> Self {
        let deadline = format!("{} ms", config.scan_deadline.as_millis());
        Self { store_reachable, may_skip: config.may_skip_scans(), deadline, unpacker, clamd }
    }
}

#[derive(Clone, Serialize)]
pub struct Proof {
    #[serde(flatten)]
    pub provenance: Provenance,
    pub probed_bytes: u64,
    pub failed_probes: Vec<String>,
}

#[derive(Clone, PartialEq, sqlx::FromRow)]
pub struct Fitness {
    pub problem: Option<String>,
    pub fix: Option<String>,
    pub definitions_aging: bool,
}

#[derive(Clone, Copy, sqlx::FromRow)]
pub struct Limits {
    #[sqlx(try_from = "i64")]
    pub max_upload_bytes: u64,
    #[sqlx(try_from = "i64")]
    pub stream_limit_bytes: u64,
}

pub async fn limits(db: impl PgExecutor<'_>) -> Result<Limits> {
    sqlx::query_as("select max_upload_bytes, stream_limit_bytes from quarantine.current_policy").fetch_one(db).await
}

pub async fn stream_limit(db: impl PgExecutor<'_>) -> Result<u64> {
    Ok(limits(db).await?.stream_limit_bytes)
}

pub async fn guard_deadline(db: &PgPool, deadline: std::time::Duration) -> Result<()> {
    let call = sqlx::query("select quarantine.guard_deadline(make_interval(secs => $1))");
    call.bind(deadline.as_secs_f64()).execute(db).await.map(drop)
}

/// Whether scanning is off.
pub async fn guard_scanning_off(db: &PgPool, may_skip: bool) -> Result<bool> {
    sqlx::query_scalar("select quarantine.guard_scanning_off($1)").bind(may_skip).fetch_one(db).await
}

pub async fn report(db: impl PgExecutor<'_>, worker: &str, report: &Report) -> Result<Fitness> {
    sqlx::query_as("select * from quarantine.report_scanner($1, $2)")
        .bind(worker)
        .bind(Json(report))
        .fetch_one(db)
        .await
}

pub async fn retire(db: &PgPool, worker: &str) -> Result<()> {
    sqlx::query("select quarantine.retire_scanner($1)").bind(worker).execute(db).await.map(drop)
}

pub async fn claim(db: &PgPool, worker: &str, room: Capacity) -> Result<Vec<Claim>> {
    let call = sqlx::query_as("select * from quarantine.claim($1, $2, $3, $4, $5)").bind(worker);
    let call = call.bind(room.slots as i32).bind(room.busy).bind(room.large_slots as i32).bind(room.ahead as i32);
    call.fetch_all(db).await
}

/// Errors are in the order of the passes. Rows need not be.
pub async fn settle(db: &PgPool, passes: &[(&Claim, &Facts)]) -> Vec<Outcome<Settled>> {
    #[derive(Serialize)]
    struct Pass<'p> {
        #[serde(flatten)]
        claim: &'p Claim,
        #[serde(flatten)]
        facts: &'p Facts,
    }
    let passes: Vec<Pass> = passes.iter().map(|&(claim, facts)| Pass { claim, facts }).collect();
    batch::call(db, "select * from quarantine.settle($1)", &passes).await
}

pub async fn requeue_unscanned(db: &PgPool, worker: &str) -> Result<i32> {
    sqlx::query_scalar("select quarantine.requeue_unscanned($1)").bind(worker).fetch_one(db).await
}

pub async fn expire(db: &PgPool) -> Result<i32> {
    sqlx::query_scalar("select quarantine.expire()").fetch_one(db).await
}

pub async fn claim_deletions(db: &PgPool) -> Result<Vec<String>> {
    sqlx::query_scalar("select quarantine.claim_deletions()").fetch_all(db).await
}

pub async fn finish_deletions(db: &PgPool, keys: &[String]) -> Result<()> {
    sqlx::query("select quarantine.finish_deletions($1)").bind(keys).execute(db).await.map(drop)
}
