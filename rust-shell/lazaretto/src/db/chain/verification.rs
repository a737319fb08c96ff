//! What a verifier reads of a chain, and the record of its runs. A call with a token returns false, or nothing, once
//! that lease has ended.

use std::time::Duration;

use chrono::{DateTime, Datelike, Utc};
use lazaretto_proof::rows::Row as Event;
use serde_json::Value;
use sqlx::postgres::PgRow;
use sqlx::{Result, Row as _};
use uuid::Uuid;

use crate::db::Row;

text_enums! {
    /// Which check: of a shard's new rows, of all its rows, of the family's structure and anchors, or of everything.
    Loop { Tail, Scrub, Family, Full }
    Outcome { Ok, Finding, Halted, DatabaseError, StoreUnreachable }
}

rows! {
    Lease {
        token: Uuid,
        trusted_anchor_seq: Option<i64>,
        cursor_seq: i64,
        cursor_hash: String,
        target_seq: i64,
        target_hash: String,
    }
    Job { token: Uuid, r#loop: Loop, log: Value, targets: Value }
    Instance { family: String, instance_id: Option<Uuid> }
    PurgeBoundary { seq: i64, hash: String }
    SignedRecord { anchor_seq: i64, record: String }
    UnknownObject {
        /// Its index in `paths`, from 1.
        place: i32,
        /// Empty where the anchor's row is pruned.
        manifest_hash: Option<String>,
        unsubmitted_jws: Option<String>,
    }
}

calls! {
    work(application: Option<&str>) -> all Value = "select * from chain.verifier_work($1)";
    structure<T>(family: &str) -> json T = "select chain.census($1)";
    instances() -> all Instance = "select * from chain.read_instances()";
    anchors<T>(instance: Uuid, from_seq: i64, most: i32) -> json T =
        "select coalesce(json_agg(anchor), '[]') from chain.read_anchors($1, $2, $3) as anchor";
    events(family: &str, instance: Uuid, epoch: i32, shard: i32, after: i64, through: i64, most_bytes: i32)
        -> all StoredEvent = "select * from chain.read_events($1, $2, $3, $4, $5, $6, $7)";
    purge_boundary(instance: Uuid, epoch: i32, shard: i32) -> maybe PurgeBoundary =
        "select * from chain.read_purge_boundary($1, $2, $3)";
    hashes<T>(instance: Uuid, marks: Value) -> json T = "select chain.read_hashes($1, $2)";
    trees<T>(instance: Uuid, anchor_seq: i64) -> json T = "select chain.read_trees($1, $2)";
    erasure(record_sha256: &str) -> one Option<String> = "select chain.read_erasure(decode($1, 'hex'))";
    erasures(instance: Uuid, epoch: i32, shard: i32, seqs: Vec<i64>) -> all SignedRecord =
        "select * from chain.read_erasures($1, $2, $3, $4)";
    unknown_objects(instance: Uuid, paths: Vec<&str>, versions: Vec<Option<&str>>) -> all UnknownObject =
        "select * from chain.unknown_objects($1, $2, $3)";

    acquire(
        instance: Uuid, r#loop: Loop, owner: &str, lease: Duration,
        epoch: Option<i32>, shard: Option<i32>, origin_hash: Option<String>, restart_at: Option<i64>,
    ) -> maybe Lease =
        "select token, trusted_anchor_seq,
            coalesce(cursor_seq, 0) as cursor_seq, coalesce(encode(cursor_hash, 'hex'), '') as cursor_hash,
            coalesce(target_seq, 0) as target_seq, coalesce(encode(target_hash, 'hex'), '') as target_hash
        from chain.checkpoint_acquire($1, $2, $3, $4, $5, $6, decode($7, 'hex'), $8)";
    advance(token: Uuid, seq: i64, hash: &str) -> one bool =
        "select chain.checkpoint_advance($1, $2, decode($3, 'hex'))";
    confirm_anchor(token: Uuid, seq: i64, hash: &str, jws: &str, version: Option<&str>) -> one bool =
        "select chain.anchor_confirm($1, $2, decode($3, 'hex'), $4, $5)";
    record_run(token: Uuid, outcome: Outcome) -> one bool = "select chain.run_record($1, $2)";
    remove_old_runs() -> one () = "select chain.reap()";

    claim_job(lease: Duration, application: Option<&str>) -> maybe Job = "select * from chain.job_claim($1, $2)";
    job_heartbeat(token: Uuid, more_events: i64) -> one bool = "select chain.job_heartbeat($1, $2)";
    finish_job(token: Uuid, reached_hashes: &[String], family_checked: bool, outcome: Outcome) -> one Option<String> =
        "select chain.job_finish($1, $2, $3, $4)";
}

/// A row that is decoded later, away from the runtime's threads and without copying its text.
pub struct StoredEvent(PgRow);

impl Row for StoredEvent {
    fn decode(row: PgRow) -> Result<Self> {
        Ok(Self(row))
    }

    #[cfg(test)]
    fn columns() -> Vec<(Option<&'static str>, crate::db::calls::Accepts)> {
        vec![(Some("seq"), <i64 as sqlx::Type<sqlx::Postgres>>::compatible)]
    }
}

impl StoredEvent {
    pub fn seq(&self) -> Result<i64> {
        self.0.try_get("seq")
    }

    pub fn claims_to_be_a_stub(&self) -> bool {
        matches!(self.0.try_get("formula_version"), Ok(0i32))
    }

    pub fn read(&self) -> Result<Event<'_>> {
        let row = &self.0;
        Ok(Event {
            seq: row.try_get("seq")?,
            archived: row.try_get("archived")?,
            archived_through: row.try_get("archived_through")?,
            formula_version: row.try_get("formula_version")?,
            source: row.try_get("source")?,
            tenant: row.try_get("tenant")?,
            submitter: row.try_get("submitter")?,
            event_id: row.try_get("event_id")?,
            received_at: self.time("received_at")?,
            previous_hash: row.try_get("previous_hash")?,
            event_hash: row.try_get("event_hash")?,
            event_type: row.try_get("event_type")?,
            actor: row.try_get("actor")?,
            resource: row.try_get("resource")?,
            occurred_at: self.time("occurred_at")?,
            payload: row.try_get("payload")?,
            oversized: row.try_get("oversized")?,
        })
    }

    /// Read from the wire's own microseconds, because the driver panics on `infinity`.
    fn time(&self, column: &str) -> Result<DateTime<Utc>> {
        const YEAR_2000: i64 = 946_684_800_000_000;
        let micros = self.0.try_get_unchecked::<i64, _>(column)?.checked_add(YEAR_2000);
        let time = micros.and_then(DateTime::from_timestamp_micros).filter(|time| (1..=9999).contains(&time.year()));
        time.ok_or_else(|| sqlx::Error::Decode("a time is out of range".into()))
    }
}
