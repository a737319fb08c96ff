//! Checks anchors against their signature, their row, the chain and the store, and confirms new ones.

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::Value;
use sqlx::PgPool;
use sqlx::types::Json;
use uuid::Uuid;

use super::Trust;
use super::census::Epoch;
use super::finding::{Halt, Kind};
use super::topology::Log;
use crate::chain::anchor::{self, Signed};
use crate::chain::format::canonical;

const PAGE: i32 = 100;

#[derive(Clone, Copy)]
pub enum Purpose {
    /// Under the family's lease: the genesis, the trusted anchor, and those after it, which are confirmed.
    Confirm { token: Uuid, trusted: i64 },
    /// Under a manual job's claim: every anchor.
    Audit { token: Uuid },
}

/// A row of `chain.read_anchors`.
#[derive(Deserialize)]
struct Row {
    seq: i64,
    family: String,
    epoch: i32,
    kind: String,
    recovery_token: Uuid,
    manifest: Value,
    manifest_hash: String,
    key_id: String,
    jws: String,
    issued_at: DateTime<Utc>,
    submitted_at: Option<DateTime<Utc>>,
    object_version: Option<String>,
    written: bool,
    key_valid_from: Option<DateTime<Utc>>,
    key_valid_until: Option<DateTime<Utc>>,
    topology: Epoch,
    chained_hashes: Vec<Option<String>>,
}

struct Anchors<'a> {
    pool: &'a PgPool,
    trust: &'a Trust,
    log: &'a Log,
}

pub async fn check(pool: &PgPool, trust: &Trust, log: &Log, purpose: Purpose) -> Result<(), Halt> {
    let anchors = Anchors { pool, trust, log };
    let (trusted, mut seq) = match purpose {
        Purpose::Confirm { trusted, .. } => (trusted, trusted.max(1)),
        Purpose::Audit { .. } => (log.trusted_anchor_seq.unwrap_or(0), 1),
    };
    if seq > 1 {
        let genesis = anchors.read(1, 1).await?.pop().ok_or_else(|| Kind::BadGenesis.found("there is no anchor"))?;
        anchors.check_one(&genesis, 1, None).await?;
    }

    let mut previous = None;
    loop {
        let page = anchors.read(seq, PAGE).await?;
        for row in &page {
            previous = Some(anchors.check_one(row, seq, previous.as_ref()).await?);
            match (row.submitted_at, purpose) {
                (None, _) if seq <= trusted => return Err(bad(seq, "it is trusted, and was never submitted")),
                // The emitter is between recording it and writing it.
                (None, _) => return Ok(()),
                (Some(_), Purpose::Confirm { token, .. }) if seq > trusted => anchors.confirm(token, row).await?,
                _ => {}
            }
            seq += 1;
        }
        if let Purpose::Audit { token } = purpose {
            super::job::heartbeat(pool, token, 0).await?;
        }
        if page.len() < PAGE as usize {
            break;
        }
    }
    if seq <= trusted {
        return Err(Kind::Rollback.found(format!("anchor {trusted} was trusted, and anchor {seq} has gone")));
    }
    anchors.check_nothing_follows(seq).await
}

fn bad(seq: i64, problem: impl std::fmt::Display) -> Halt {
    (if seq == 1 { Kind::BadGenesis } else { Kind::BadAnchor }).found(format!("anchor {seq}: {problem}"))
}

impl Anchors<'_> {
    async fn read(&self, from: i64, limit: i32) -> Result<Vec<Row>, Halt> {
        let read = sqlx::query_scalar("select * from chain.read_anchors($1, $2, $3)");
        let rows = read.bind(self.log.instance_id).bind(from).bind(limit).fetch_all(self.pool).await;
        Ok(rows.map_err(Halt::from_read)?.into_iter().map(|Json(row)| row).collect())
    }

    async fn check_one(&self, row: &Row, seq: i64, previous: Option<&Signed>) -> Result<Signed, Halt> {
        if row.seq != seq {
            return Err(bad(seq, "its row has gone"));
        }
        let signed = Signed::open(&row.jws, &self.trust.key_id).map_err(|error| bad(seq, error))?;
        if (seq == 1 || previous.is_some()) && !signed.manifest.follows(previous) {
            return Err(bad(seq, "it does not follow the anchor before it"));
        }
        if let Some(problem) = self.disagreement(row, &signed) {
            return Err(bad(seq, problem));
        }
        self.check_tips(row, &signed)?;

        let stored = self.trust.store.get(&signed.manifest.path()).await.map_err(Halt::Store)?;
        match stored {
            Some(object) if object.bytes != row.jws => {
                Err(Kind::ForeignObject.found(format!("other bytes are at {}", signed.manifest.path())))
            }
            _ if row.submitted_at.is_none() => Ok(signed),
            Some(object) if row.written && object.version == row.object_version => Ok(signed),
            _ => Err(bad(seq, "the store does not have what was submitted")),
        }
    }

    fn disagreement(&self, row: &Row, Signed { manifest, text, hash, .. }: &Signed) -> Option<&'static str> {
        let log = self.log;
        if canonical(&row.manifest) != *text
            || (&row.manifest_hash, &row.key_id) != (hash, &self.trust.key_id)
            || (row.seq, row.epoch, &row.kind) != (manifest.seq, manifest.epoch, &manifest.kind)
            || (&row.family, row.recovery_token) != (&manifest.family, manifest.recovery_token)
            || row.issued_at != manifest.issued_at
        {
            Some("its row is not what was signed")
        } else if (manifest.instance, &manifest.family, &manifest.source) != (log.instance_id, &log.family, &log.source)
            || (manifest.shard_count, manifest.recovery_token) != (row.topology.shard_count, log.recovery_token)
        {
            Some("it was signed for another chain")
        } else if row.key_valid_from.is_none_or(|from| manifest.issued_at < from)
            || row.key_valid_until.is_some_and(|until| manifest.issued_at >= until)
        {
            Some("it is dated outside the life of its key")
        } else {
            None
        }
    }

    fn check_tips(&self, row: &Row, signed: &Signed) -> Result<(), Halt> {
        for (tip, shard) in signed.manifest.tips.iter().zip(0..) {
            let chained = match tip.seq {
                0 => Some(row.topology.place(shard).of(self.log).origin().hash),
                _ => row.chained_hashes.get(shard as usize).cloned().flatten(),
            };
            if chained.as_ref() != Some(&tip.hash) {
                let chained = chained.as_deref().unwrap_or("no row");
                let evidence =
                    format!("anchor {} has {} at seq {}, and the chain {chained}", row.seq, tip.hash, tip.seq);
                return Err(Kind::ManifestDivergence.found(evidence).at(row.epoch, shard));
            }
        }
        Ok(())
    }

    async fn confirm(&self, token: Uuid, row: &Row) -> Result<(), Halt> {
        let confirm = sqlx::query_scalar("select chain.anchor_confirm($1, $2, decode($3, 'hex'), $4, $5, $6)")
            .bind(token)
            .bind(row.seq)
            .bind(&row.manifest_hash)
            .bind(&row.jws)
            .bind(&row.object_version)
            .bind(self.trust.store.assurance());
        Halt::unless_held(confirm.fetch_one(self.pool).await)
    }

    /// An anchor outside that the database does not know means that the database has gone back in time.
    async fn check_nothing_follows(&self, seq: i64) -> Result<(), Halt> {
        let path = anchor::path(self.log.instance_id, &self.log.family, self.log.recovery_token, seq);
        let Some(object) = self.trust.store.get(&path).await.map_err(Halt::Store)? else { return Ok(()) };
        // An honest emitter records an anchor before it writes it, and may have done both since the first read.
        if !self.read(seq, 1).await?.is_empty() {
            return Ok(());
        }
        let ours = Signed::open(&String::from_utf8_lossy(&object.bytes), &self.trust.key_id)
            .is_ok_and(|signed| signed.manifest.path() == path);
        let kind = if ours { Kind::Rollback } else { Kind::ForeignObject };
        Err(kind.found(format!("the store has {path}, and the database has no such anchor")))
    }
}
