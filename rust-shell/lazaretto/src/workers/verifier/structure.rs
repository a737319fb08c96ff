//! Checks the shape of a family: its epochs, its heads, and the ends of its rows. It walks no chain.

use lazaretto_proof::Manifest;
use lazaretto_proof::format::{Shard, Tip, VERSION, ZERO_HASH};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::halt::{Found, Halt, Kind};
use super::work::{Chain, Place};
use crate::db::Db;
use crate::db::chain::verification;

#[derive(Deserialize, Serialize)]
pub struct Structure {
    pub anchor_seq: i64,
    /// An application's database of 0.1.0 does not say.
    #[serde(default)]
    pub pruned_through: i64,
    purge_anchor_seq: Option<i64>,
    newest_anchor_seq: i64,
    epochs: Vec<Epoch>,
    heads: Vec<Head>,
    segments: Vec<Segment>,
}

#[derive(Deserialize, Serialize)]
pub struct Epoch {
    pub epoch: i32,
    pub family: String,
    pub shard_count: i32,
    pub formula_version: i32,
    pub routing_version: i32,
    pub opened_from: String,
    closure_seq: Option<i64>,
    closure_hash: Option<String>,
}

#[derive(Deserialize, Serialize)]
struct Head {
    family: String,
    instance_id: Uuid,
    epoch: i32,
    shard: i32,
    seq: i64,
    hash: String,
    archived_through: i64,
    purged_through: i64,
    purged_hash: Option<String>,
}

/// The rows that claim one shard.
#[derive(Deserialize, Serialize)]
struct Segment {
    instance_id: Uuid,
    epoch: i32,
    shard: i32,
    first_seq: i64,
    last_seq: i64,
    last_hash: String,
    first_live: Option<i64>,
    last_archived: Option<i64>,
}

pub async fn check(db: &Db, chain: &Chain) -> Result<Structure, Halt> {
    let mut structure: Structure = verification::structure(db, &chain.family).await.map_err(Halt::from_read)?;
    structure.heads.retain(|head| !chain.has_sealed(head.instance_id));
    structure.segments.retain(|rows| !chain.has_sealed(rows.instance_id));
    structure.check_epochs(chain)?;
    structure.check_strays(chain)?;
    for epoch in &structure.epochs {
        for shard in 0..epoch.shard_count {
            structure.check_shard(chain, epoch, shard).map_err(|halt| halt.at(epoch.epoch, shard))?;
        }
    }
    let Structure { anchor_seq, newest_anchor_seq, .. } = structure;
    if anchor_seq != newest_anchor_seq {
        return Err(
            Kind::BadAnchor.found(format!("the anchor head is {anchor_seq}, and the newest {newest_anchor_seq}"))
        );
    }
    Ok(structure)
}

impl Epoch {
    pub fn place(&self, shard: i32) -> Place {
        Place { epoch: self.epoch, shard, shard_count: self.shard_count, opened_from: self.opened_from.clone() }
    }
}

impl Structure {
    /// The older anchors on which today's chain still rests: the genesis, each closure, and the last purge.
    pub fn required_anchors(&self) -> Vec<i64> {
        let closures = self.epochs.iter().filter_map(|epoch| epoch.closure_seq);
        (self.anchor_seq > 0).then_some(1).into_iter().chain(closures).chain(self.purge_anchor_seq).collect()
    }

    /// A closed epoch ends where its closure says, and nothing is purged unless an anchor says so.
    pub fn check_heads(&self, required_anchors: &[Manifest]) -> Result<(), Halt> {
        for head in &self.heads {
            let closure =
                required_anchors.iter().find(|anchor| anchor.kind == "epoch_closure" && anchor.epoch == head.epoch);
            let last = closure.and_then(|anchor| anchor.tips.get(head.shard as usize));
            let allowed = required_anchors.iter().map(|anchor| anchor.purges_through(head.epoch, head.shard)).max();
            let finding = if let Some(last) = last.filter(|last| (last.seq, &last.hash) != (head.seq, &head.hash)) {
                Kind::ManifestDivergence
                    .found(format!("it closed at seq {}, and its head is at {}", last.seq, head.seq))
            } else if head.purged_through > allowed.unwrap_or(0) {
                Kind::MissingSeq.found(format!("no anchor allows the purge through seq {}", head.purged_through))
            } else {
                continue;
            };
            return Err(finding.at(head.epoch, head.shard));
        }
        Ok(())
    }

    /// Each shard of the epochs before this one, with the tip at which it closed.
    pub fn closed_before(&self, chain: &Chain, epoch: i32) -> Vec<(Shard, Tip)> {
        let end = |head: &Head| Tip { seq: head.seq, hash: head.hash.clone() };
        let heads = self.heads.iter().filter(|head| head.epoch < epoch);
        let mut closed: Vec<_> =
            heads.filter_map(|head| Some((self.shard(chain, head.epoch, head.shard)?, end(head)))).collect();
        closed.sort_by_key(|(shard, _)| (shard.epoch, shard.number));
        closed
    }

    pub fn purged_through(&self, shard: &Shard) -> i64 {
        let head = self.heads.iter().find(|head| (head.epoch, head.shard) == (shard.epoch, shard.number));
        head.map_or(0, |head| head.purged_through)
    }

    pub fn shard(&self, chain: &Chain, epoch: i32, shard: i32) -> Option<Shard> {
        self.epochs.iter().find(|found| found.epoch == epoch).map(|found| found.place(shard).of(chain))
    }

    fn check_epochs(&self, chain: &Chain) -> Result<(), Halt> {
        if self.epochs.is_empty() {
            return Err(Kind::BadGenesis.found("the instance has no epoch"));
        }
        let mut before = Some(ZERO_HASH);
        for (epoch, number) in self.epochs.iter().zip(1..) {
            if epoch.epoch != number || epoch.family != chain.family || before != Some(&epoch.opened_from) {
                return Err(
                    Kind::bad_origin(number).found(format!("epoch {} does not follow what is before", epoch.epoch))
                );
            }
            if [epoch.formula_version, epoch.routing_version] != [VERSION; 2] {
                return Err(Kind::WrongFormula.found(format!("epoch {number} has an unknown version")));
            }
            before = epoch.closure_hash.as_deref();
        }
        Ok(())
    }

    fn check_strays(&self, chain: &Chain) -> Result<(), Halt> {
        let shards_of = |instance, number| {
            let epoch = self.epochs.iter().find(|epoch| instance == chain.instance_id && epoch.epoch == number);
            epoch.map(|epoch| 0..epoch.shard_count)
        };
        for Head { family, instance_id, epoch, shard, .. } in &self.heads {
            let kind = match shards_of(*instance_id, *epoch).filter(|_| *family == chain.family) {
                Some(shards) if shards.contains(shard) => continue,
                Some(_) => Kind::ExtraHead,
                None => Kind::OrphanHead,
            };
            return Err(kind.found(format!("a head of instance {instance_id}")).at(*epoch, *shard));
        }
        for Segment { instance_id, epoch, shard, first_seq, last_seq, .. } in &self.segments {
            if !shards_of(*instance_id, *epoch).is_some_and(|shards| shards.contains(shard)) {
                let evidence = format!("seqs {first_seq} to {last_seq} of instance {instance_id}");
                return Err(Kind::ForeignRows.found(evidence).at(*epoch, *shard));
            }
        }
        Ok(())
    }

    fn check_shard(&self, chain: &Chain, epoch: &Epoch, shard: i32) -> Result<(), Halt> {
        let mut heads = self.heads.iter().filter(|head| (head.epoch, head.shard) == (epoch.epoch, shard));
        let head = heads.next().ok_or_else(|| Kind::MissingHead.found("the shard has no head"))?;
        if heads.next().is_some() {
            return Err(Kind::ExtraHead.found("the shard has two heads"));
        }

        let Some(rows) = self.segments.iter().find(|rows| (rows.epoch, rows.shard) == (epoch.epoch, shard)) else {
            return if head.seq != head.purged_through || head.seq != 0 && head.purged_hash.as_ref() != Some(&head.hash)
            {
                Err(Kind::HeadMismatch.found(format!("the head is at seq {}, and the shard has no rows", head.seq)))
            } else if head.seq == 0 && head.hash != epoch.place(shard).of(chain).origin().hash {
                Err(Kind::bad_origin(epoch.epoch).found(format!("the empty shard's head is {}", head.hash)))
            } else {
                Ok(())
            };
        };
        let kind = if rows.last_seq > head.seq {
            Kind::RowsBeyondHead
        } else if rows.last_seq < head.seq || rows.last_hash != head.hash {
            Kind::HeadMismatch
        } else if rows.first_seq < 1 {
            Kind::ForeignRows
        } else if rows.first_seq - 1 > head.purged_through {
            Kind::MissingSeq
        } else if rows.first_seq <= head.purged_through
            || rows.first_live.is_some_and(|seq| seq <= head.archived_through)
            || rows.last_archived.is_some_and(|seq| seq > head.archived_through)
        {
            Kind::ArchiveBoundary
        } else {
            return Ok(());
        };
        Err(kind.found(format!(
            "rows run from seq {} to {} ({}); the head is at {} ({}), archived through {}",
            rows.first_seq, rows.last_seq, rows.last_hash, head.seq, head.hash, head.archived_through
        )))
    }
}
