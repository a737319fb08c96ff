//! Works out an anchor's trees again, from those of the anchor before it and the rows between the two.

use std::collections::VecDeque;
use std::time::Instant;

use lazaretto_proof::format::{Shard, Tip};
use lazaretto_proof::tree::{self, Forest};
use lazaretto_proof::{Manifest, Signed, Trees};

use super::SLICE;
use super::anchors::{Anchors, Purpose};
use super::halt::{Found, Halt, Kind};
use super::structure::Epoch;
use crate::db::chain::verification::{self, StoredEvent};

/// What is kept between passes.
#[derive(Default)]
pub struct Progress {
    /// The database's owner can move the trusted anchor on, but cannot move this.
    pub checked_through: Option<i64>,
    growth: Option<Growth>,
}

/// Trees on their way to an anchor.
struct Growth {
    anchor_hash: String,
    forest: Forest,
    /// Each shard with rows left, with its cursor and its target.
    remaining: VecDeque<(Shard, Tip, Tip)>,
}

fn wrong(seq: i64, problem: &str) -> Halt {
    Kind::WrongTree.found(format!("anchor {seq}: {problem}"))
}

impl Anchors<'_> {
    /// False if the time for this pass ran out. The first trees may take in years of events.
    pub(super) async fn check_trees(
        &self,
        progress: &mut Progress,
        signed: &Signed,
        previous: Option<&Signed>,
        epoch: &Epoch,
    ) -> Result<bool, Halt> {
        let Some(trees) = &signed.manifest.trees else { return Ok(true) };
        let (seq, started) = (signed.manifest.seq, Instant::now());
        let mut growth = match progress.growth.take() {
            Some(growth) if growth.anchor_hash == signed.hash => growth,
            earlier => Growth {
                anchor_hash: signed.hash.clone(),
                forest: self.forest_at(previous, earlier).await?,
                remaining: self.stretches(&signed.manifest, trees, previous, epoch)?,
            },
        };

        while let Some((shard, cursor, target)) = growth.remaining.pop_front() {
            let step = self.walk().step(&shard, &cursor, &target).await?;
            if step.rows.is_empty() {
                // An application purges by its own verifier's pace, and another verifier here may be ahead too.
                let may_be_purged = self.remote.is_some() || Some(seq) <= self.chain.trusted_anchor_seq;
                return if may_be_purged { Ok(true) } else { Err(wrong(seq, "its rows went before it was confirmed")) };
            }
            for row in step.rows.iter().flat_map(StoredEvent::read) {
                let event_hash = row.event_hash.parse().map_err(|problem| wrong(seq, problem))?;
                growth.forest.push(row.tree(&shard.family), tree::leaf(shard.epoch, shard.number, row.seq, event_hash));
            }
            if step.tip != target {
                growth.remaining.push_front((shard, step.tip, target));
            }
            self.keep_claim().await?;
            if matches!(self.purpose, Purpose::Confirm { .. }) && started.elapsed() > 4 * SLICE {
                progress.growth = Some(growth);
                return Ok(false);
            }
        }
        if !growth.forest.is_signed_as(trees) {
            return Err(wrong(seq, "it signs other trees than its events give"));
        }
        progress.growth = Some(growth);
        Ok(true)
    }

    async fn forest_at(&self, anchor: Option<&Signed>, known: Option<Growth>) -> Result<Forest, Halt> {
        let Some(Signed { manifest: Manifest { trees: Some(trees), seq, instance, .. }, hash, .. }) = anchor else {
            return Ok(Forest::default());
        };
        let mut forest = match known.filter(|known| known.anchor_hash == *hash && known.remaining.is_empty()) {
            Some(known) => known.forest,
            None => verification::trees(self.source, *instance, *seq).await.map_err(Halt::from_read)?,
        };
        if forest.is_signed_as(trees) {
            Ok(forest)
        } else {
            Err(wrong(*seq, "the stored trees are not those it signs"))
        }
    }

    fn stretches(
        &self,
        manifest: &Manifest,
        trees: &Trees,
        previous: Option<&Signed>,
        epoch: &Epoch,
    ) -> Result<VecDeque<(Shard, Tip, Tip)>, Halt> {
        let before = previous.map(|anchor| &anchor.manifest).filter(|before| before.trees.is_some());
        let mut shards =
            if before.is_none() { self.structure.closed_before(self.chain, epoch.epoch) } else { Vec::new() };
        shards.extend((0..).map(|shard| epoch.place(shard).of(self.chain)).zip(manifest.tips.iter().cloned()));

        let mut stretches = VecDeque::new();
        for (shard, target) in shards {
            let start = trees.start(shard.epoch, shard.number);
            if start.is_some_and(|start| !(1..=self.structure.purged_through(&shard)).contains(&start.seq)) {
                return Err(wrong(manifest.seq, "its trees leave out events that are not purged"));
            }
            let covered = before.filter(|before| before.epoch == shard.epoch);
            let covered = covered.and_then(|before| before.tips.get(shard.number as usize));
            let cursor = covered.or(start).cloned().unwrap_or_else(|| shard.origin());
            if cursor != target {
                stretches.push_back((shard, cursor, target));
            }
        }
        Ok(stretches)
    }
}
