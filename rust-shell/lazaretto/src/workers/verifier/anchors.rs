//! Checks anchors against their signature, their row, the chain and the store, and confirms new ones.

use chrono::{DateTime, Utc};
use futures::{StreamExt, TryStreamExt};
use lazaretto_anchors::{Entry, Keyring};
use lazaretto_proof::format::{Tip, canonical};
use lazaretto_proof::{Manifest, Signed};
use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

use super::Trust;
use super::halt::{Found, Halt, Kind};
use super::remote::{Remote, central_name};
use super::structure::{Epoch, Structure};
use super::trees::Progress;
use super::walk::Walk;
use super::work::Chain;
use crate::db::Db;
use crate::db::chain::verification;

pub const PAGE: i32 = 100;
const READS_AT_ONCE: usize = 32;

#[derive(Clone, Copy)]
pub enum Purpose {
    /// Under the family's lease: the anchors that today's chain rests on, the trusted one, and those after it, which
    /// are confirmed.
    Confirm { token: Uuid, trusted: i64 },
    /// Under a manual job's claim: every anchor.
    Audit { token: Uuid },
}

impl Purpose {
    pub fn token(self) -> Uuid {
        let (Self::Confirm { token, .. } | Self::Audit { token }) = self;
        token
    }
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
    /// For each tip, and then each boundary.
    chained: Vec<Chained>,
}

impl Row {
    fn place(&self) -> Place {
        (self.recovery_token, self.seq, Some(self.object_version.clone()))
    }
}

/// An anchor's token and seq, and the object version that its row records. Without a row, the oldest counts.
type Place = (Uuid, i64, Option<Option<String>>);

/// What the store has in an anchor's place.
pub struct Stored {
    pub path: String,
    pub versions: Vec<Entry>,
    is_there: bool,
    pub jws: Option<String>,
}

#[derive(Deserialize)]
pub struct Chained {
    hash: Option<String>,
    purged_through: i64,
}

pub struct Anchors<'a> {
    pub db: &'a Db,
    pub source: &'a Db,
    pub remote: Option<&'a Remote>,
    pub trust: &'a Trust,
    pub chain: &'a Chain,
    pub structure: Structure,
    pub keyring: Keyring,
    pub purpose: Purpose,
}

/// The epoch, shard and tip of each of a manifest's tips, and then of its boundaries.
pub fn marks(manifest: &Manifest) -> impl Iterator<Item = (i32, i32, &Tip)> {
    let tips = manifest.tips.iter().zip(0..).map(|(tip, shard)| (manifest.epoch, shard, tip));
    tips.chain(manifest.boundaries.iter().map(|mark| (mark.epoch, mark.shard, &mark.tip)))
}

pub fn bad(seq: i64, problem: impl std::fmt::Display) -> Halt {
    (if seq == 1 { Kind::BadGenesis } else { Kind::BadAnchor }).found(format!("anchor {seq}: {problem}"))
}

impl Anchors<'_> {
    /// Moves `purpose` on with each anchor that it confirms.
    pub async fn check(&mut self) -> Result<(), Halt> {
        let mut required_anchors = Vec::new();
        for seq in self.structure.required_anchors() {
            let row = self.read(seq, 1).await?.pop().ok_or_else(|| bad(seq, "its row has gone"))?;
            let stored = self.fetch(row.place()).await?;
            required_anchors.push(self.check_one(&row, stored, seq, None).await?.manifest);
        }
        self.structure.check_heads(&required_anchors)?;
        self.scan_store().await?;

        let (kept, instance) = (&self.trust.progress, self.chain.instance_id);
        if let Purpose::Audit { .. } = self.purpose {
            return self.check_in_order(&mut Progress::default()).await;
        }
        let mut progress = kept.lock().await.remove(&instance).unwrap_or_default();
        let outcome = self.check_in_order(&mut progress).await;
        kept.lock().await.insert(instance, progress);
        outcome
    }

    async fn check_in_order(&mut self, progress: &mut Progress) -> Result<(), Halt> {
        let trusted = match self.purpose {
            Purpose::Confirm { trusted, .. } => trusted,
            Purpose::Audit { .. } => self.chain.trusted_anchor_seq.unwrap_or(0),
        };
        let checked = *progress.checked_through.insert(progress.checked_through.unwrap_or(trusted).min(trusted));
        let mut seq = if let Purpose::Audit { .. } = self.purpose { 1 } else { checked.max(1) };
        let mut previous = None;
        loop {
            let page = self.read(seq, PAGE).await?;
            for (row, stored) in page.iter().zip(self.fetch_all(page.iter().map(Row::place)).await?) {
                if seq < row.seq && row.seq - 1 <= self.structure.pruned_through {
                    self.check_pruned(seq..row.seq, row.recovery_token, &mut previous).await?;
                    seq = row.seq;
                }
                let signed = self.check_one(row, stored, seq, previous.as_ref()).await?;
                match row.submitted_at {
                    None if seq <= trusted => return Err(bad(seq, "it is trusted, and was never submitted")),
                    // The emitter is between recording it and writing it.
                    None => return Ok(()),
                    Some(_) if seq <= checked => {}
                    Some(_) if !self.check_trees(progress, &signed, previous.as_ref(), &row.topology).await? => {
                        return Ok(());
                    }
                    Some(_) => progress.checked_through = Some(seq),
                }
                if let Purpose::Confirm { token, .. } = self.purpose
                    && seq > trusted
                {
                    self.confirm(token, row, &signed).await?;
                    self.purpose = Purpose::Confirm { token, trusted: seq };
                }
                (previous, seq) = (Some(signed), seq + 1);
            }
            self.keep_claim().await?;
            if page.len() < PAGE as usize {
                break;
            }
        }
        if seq <= trusted {
            return Err(Kind::Rollback.found(format!("anchor {trusted} was trusted, and anchor {seq} has gone")));
        }
        Ok(())
    }

    pub(super) fn walk(&self) -> Walk<'_> {
        Walk { db: self.source, trust: self.trust, chain: self.chain }
    }

    pub(super) async fn fetch_all(&self, places: impl Iterator<Item = Place>) -> Result<Vec<Stored>, Halt> {
        let fetches: Vec<_> = places.map(|place| self.fetch(place)).collect();
        futures::stream::iter(fetches).buffered(READS_AT_ONCE).try_collect().await
    }

    async fn fetch(&self, (token, seq, version): Place) -> Result<Stored, Halt> {
        let (store, Chain { instance_id, family, .. }) = (&self.trust.store, self.chain);
        let path = format!("{instance_id}/{family}/{token}/{seq:020}");
        let versions = store.versions(&path).await?;
        let wanted = versions.iter().find(|entry| version.as_ref().is_none_or(|version| entry.version == *version));
        let (is_there, jws) = match wanted {
            Some(entry) => (true, store.read(entry).await?),
            None => (false, None),
        };
        Ok(Stored { path, versions, is_there, jws })
    }

    pub(super) async fn keep_claim(&self) -> Result<(), Halt> {
        match self.purpose {
            Purpose::Audit { token } => super::job::heartbeat(self.db, token, 0).await,
            Purpose::Confirm { .. } => Ok(()),
        }
    }

    async fn read(&self, from: i64, limit: i32) -> Result<Vec<Row>, Halt> {
        verification::anchors(self.source, self.chain.instance_id, from, limit).await.map_err(Halt::from_read)
    }

    async fn check_one(&self, row: &Row, stored: Stored, seq: i64, previous: Option<&Signed>) -> Result<Signed, Halt> {
        if row.seq != seq {
            return Err(bad(seq, "its row has gone"));
        }
        let signed = self.keyring.open(&row.jws).map_err(|error| bad(seq, error))?;
        if (seq == 1 || previous.is_some()) && !signed.manifest.follows(previous) {
            return Err(bad(seq, "it does not follow the anchor before it"));
        }
        if let Some(problem) = self.disagreement(row, &signed) {
            return Err(bad(seq, problem));
        }
        let origin = |shard| Some(row.topology.place(shard).of(self.chain).origin().hash);
        Self::check_tips(&signed.manifest, &mut row.chained.iter(), origin)?;

        let Stored { path, versions, is_there, jws } = stored;
        if row.submitted_at.is_some() {
            if !is_there || !row.written {
                return Err(bad(seq, "the store does not have what was submitted"));
            } else if jws.as_ref() != Some(&row.jws) {
                return Err(Kind::ForeignObject.found(format!("other bytes are at {path}")));
            }
        }
        // A manual run lists everything anyway.
        if matches!(self.purpose, Purpose::Confirm { .. }) && versions.len() > usize::from(row.submitted_at.is_some()) {
            self.report_foreign(self.filter_foreign(versions).await?).await?;
        }
        Ok(signed)
    }

    fn disagreement(&self, row: &Row, Signed { manifest, text, hash, key_id, .. }: &Signed) -> Option<&'static str> {
        let chain = self.chain;
        if canonical(&row.manifest) != *text
            || (&row.manifest_hash, &row.key_id) != (hash, key_id)
            || (row.seq, row.epoch, &row.kind) != (manifest.seq, manifest.epoch, &manifest.kind)
            || row.family != manifest.family
            || manifest.path(row.recovery_token).is_none()
            || row.issued_at != manifest.issued_at
        {
            Some("its row is not what was signed")
        } else if (manifest.instance, &manifest.family, &manifest.source)
            != (chain.instance_id, &chain.family, &chain.rules.source)
            || manifest.shard_count != row.topology.shard_count
            || manifest.seq == 1 && manifest.succeeds != chain.succeeds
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

    /// Takes one item of `hashes` for each of the manifest's marks.
    pub(super) fn check_tips(
        manifest: &Manifest,
        hashes: &mut std::slice::Iter<Chained>,
        origin: impl Fn(i32) -> Option<String>,
    ) -> Result<(), Halt> {
        for (epoch, shard, tip) in marks(manifest) {
            let chained = match hashes.next() {
                _ if tip.seq == 0 => origin(shard),
                Some(chained) if tip.seq < chained.purged_through => continue,
                chained => chained.and_then(|chained| chained.hash.clone()),
            };
            if chained.as_ref() != Some(&tip.hash) {
                let chained = chained.as_deref().unwrap_or("no row");
                let evidence =
                    format!("anchor {} has {} at seq {}, and the chain {chained}", manifest.seq, tip.hash, tip.seq);
                return Err(Kind::ManifestDivergence.found(evidence).at(epoch, shard));
            }
        }
        Ok(())
    }

    /// A purge would take the evidence of any damage with it, so its rows get a last walk.
    async fn check_purge(&self, signed: &Signed) -> Result<(), Halt> {
        for mark in &signed.manifest.boundaries {
            let shard = self.structure.shard(self.chain, mark.epoch, mark.shard);
            let shard = shard.ok_or_else(|| bad(signed.manifest.seq, "it purges an epoch that does not exist"))?;
            let mut cursor = shard.origin();
            while cursor != mark.tip {
                cursor = self.walk().step(&shard, &cursor, &mark.tip).await?.tip;
            }
        }
        Ok(())
    }

    async fn confirm(&self, token: Uuid, row: &Row, signed: &Signed) -> Result<(), Halt> {
        if signed.manifest.kind == "purge_boundary" {
            self.check_purge(signed).await?;
        } else if let Some(digest) = &signed.manifest.erasure_sha256 {
            self.check_erasure(&signed.manifest, digest).await?;
        }
        // The database's owner can start a successor unaided, so it is never passed over in silence.
        if let Some(succession) = &signed.manifest.succeeds {
            let (family, incident) = (central_name(self.remote, self.chain), succession.incident_id);
            tracing::error!(family, incident, instance = %self.chain.instance_id, "a successor replaces a sealed chain");
            metrics::counter!("lazaretto_chain_successions_total", "family" => family).increment(1);
        }
        if let Some(remote) = self.remote {
            return remote.confirm(self.db, token, signed).await;
        }
        let Row { seq, manifest_hash, jws, object_version, .. } = row;
        let confirm = verification::confirm_anchor(self.db, token, *seq, manifest_hash, jws, object_version.as_deref());
        Halt::require_lease(confirm.await)
    }
}
