//! The calls that a scan worker makes.

use std::collections::BTreeMap;

use itertools::Itertools;
use lazaretto_clamd::reply::Version;
use lazaretto_unpack::{Part, Summary};
use serde::Serialize;
use serde_json::Value;
use sqlx::types::Json;
use uuid::Uuid;

use crate::config::Config;
use crate::db::batch::Items;

text_enums! {
    /// What kept a pass from reading its file to the end. SQL decides whether that costs the file an attempt.
    Unfinished {
        /// It was claimed ahead, and no slot came free in time.
        Unstarted,
        Shutdown,
        Timeout,
        StoreUnreachable,
        /// clamd is gone, or is not the one that was probed.
        ClamdChanged,
        /// clamd or the unpacker lacks space to unpack in.
        NoScratchSpace,
        NoUnpacker,
        UnpackerBroke,
    }
    /// What became of one stream to clamd.
    Reply { Ok, Found, StreamLimit, Error, Broken, Unsent, Unscanned }
    /// What `settle` made of a pass.
    Settlement { Clean, Infected, Skipped, Error, Failed, Deferred, Unchanged, Stale }
}

rows! {
    Claim {
        file_id: Uuid,
        token: Uuid,
        generation: i32,
        object_key: String,
        size_bytes: i64,
        /// False while policy has scanning off.
        scan: bool,
        /// The file may have broken clamd before, so nothing runs beside it.
        alone: bool,
        large: bool,
        recheck: bool,
        /// With these, `object_key` is where to assemble them.
        part_keys: Option<Vec<String>>,
        part_sizes: Option<Vec<i64>>,
        /// None for a recheck, which takes no turn.
        tenant: Option<String>,
        /// It must not start in the last free slot while its tenant has another.
        leaves_a_slot: bool,
        sealed_password: Option<Vec<u8>>,
    }
    Settled { file_id: Uuid, outcome: Settlement, reason: Option<String> }
    #[derive(Clone, PartialEq)]
    Fitness { problem: Option<String>, fix: Option<String>, definitions_aging: bool }
    #[derive(Clone, Copy)]
    Limits { max_upload_bytes: i64, stream_limit_bytes: i64 }
    #[derive(Clone, Copy, Default)]
    Backlog {
        pending: i64,
        oldest_seconds: f64,
        late: bool,
        scanning_off: bool,
        rechecks_paused: bool,
        removing_off: bool,
    }
}

calls! {
    limits() -> one Limits = "select max_upload_bytes, stream_limit_bytes from quarantine.current_policy";
    guard_deadline(seconds: f64) -> one () = "select quarantine.guard_deadline(make_interval(secs => $1))";
    /// Returns whether scanning is off.
    guard_scanning_off(may_skip: bool) -> one bool = "select quarantine.guard_scanning_off($1)";
    report(worker: &str, report: Json<&HealthReport>) -> one Fitness =
        "select * from quarantine.report_scanner($1, $2)";
    retire(worker: &str) -> one () = "select quarantine.retire_scanner($1)";

    claim(worker: &str, slots: i32, busy: bool, large_slots: i32, ahead: i32, running: Value, waiting: Vec<String>)
        -> all Claim = "select * from quarantine.claim($1, $2, $3, $4, $5, $6, $7)";
    /// The rows need not be in the order of the passes.
    settle(passes: Items<'_>) -> all Settled = "select * from quarantine.settle($1)";
    renew_unlocks(worker: &str) -> one () = "select quarantine.renew_unlocks($1)";
    requeue_unscanned(worker: &str) -> one i32 = "select quarantine.requeue_unscanned($1)";

    backlog() -> one Backlog =
        "select pending, extract(epoch from oldest_pending_age)::float8 as oldest_seconds, late, scanning_off,
            rechecks_paused, not removing as removing_off
        from quarantine.backlog, quarantine.current_policy";
    scanners() -> one Value =
        "select json_build_object(
            'fit', count(*) filter (where problem is null), 'problems', array_remove(array_agg(distinct problem), null)
        ) from quarantine.scanner_status";
}

pub async fn stream_limit(db: &crate::db::Db) -> sqlx::Result<u64> {
    Ok(limits(db).await?.stream_limit_bytes as u64)
}

/// What one read of a file showed.
#[derive(Default, Serialize)]
pub struct Facts {
    pub unfinished: Option<Unfinished>,
    /// The share of the deadline that went by before the pass, or while it waited for the store.
    pub waited: f32,
    /// How long the file had a slot.
    pub seconds: f32,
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
    pub fn unfinished(cause: Unfinished) -> Self {
        Self { unfinished: Some(cause), ..Self::default() }
    }

    /// As `settle` takes them.
    pub fn for_claim(&self, claim: &Claim) -> Value {
        let mut pass = serde_json::json!(self);
        pass["file_id"] = claim.file_id.to_string().into();
        pass["token"] = claim.token.to_string().into();
        pass["generation"] = claim.generation.into();
        pass["with_password"] = claim.sealed_password.is_some().into();
        pass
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
    pub answer: Reply,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
}

impl Answer {
    pub fn plain(answer: Reply) -> Self {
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

/// What a worker knows of its store, its unpacker and its clamd.
#[derive(Serialize)]
pub struct HealthReport {
    pub store_reachable: bool,
    pub may_skip: bool,
    pub deadline: String,
    /// What confines the unpacker, if there is one that works.
    pub unpacker: Option<Vec<String>>,
    /// The public key to which passwords for this worker are sealed.
    pub unlock_key: Option<String>,
    #[serde(flatten)]
    pub clamd: Option<ProbeResults>,
}

impl HealthReport {
    pub fn new(
        config: &Config,
        store_reachable: bool,
        unpacker: Option<Vec<String>>,
        clamd: Option<ProbeResults>,
    ) -> Self {
        let deadline = format!("{} ms", config.scan_deadline.as_millis());
        Self { store_reachable, may_skip: config.may_skip_scans(), deadline, unpacker, unlock_key: None, clamd }
    }
}

#[derive(Clone, Serialize)]
pub struct ProbeResults {
    #[serde(flatten)]
    pub provenance: Provenance,
    pub probed_bytes: u64,
    pub failed_probes: Vec<String>,
}
