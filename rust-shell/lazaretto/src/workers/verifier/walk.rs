//! One step along a shard. Tail, scrub and manual jobs differ only in where they start and in who keeps the cursor.

use lazaretto_proof::erasure::Stubs;
use lazaretto_proof::format::{Shard, Tip};
use lazaretto_proof::rows::{self, Rules};

use super::Trust;
use super::halt::{Found, Halt, Kind};
use super::work::Chain;
use crate::db::Db;
use crate::db::chain::verification::{self, PurgeBoundary, StoredEvent};

const BATCH_ROWS: i64 = 1000;
const BATCH_BYTES: i32 = 4 * 1024 * 1024;

#[derive(Clone, Copy)]
pub struct Walk<'a> {
    pub db: &'a Db,
    pub trust: &'a Trust,
    pub chain: &'a Chain,
}

pub struct Step {
    /// At the target's seq, this is the target itself.
    pub tip: Tip,
    /// The rows that were verified. There are none if the step passed over a purge.
    pub rows: Vec<StoredEvent>,
}

impl Walk<'_> {
    /// Verifies the batch after `cursor`.
    pub async fn step(self, shard: &Shard, cursor: &Tip, target: &Tip) -> Result<Step, Halt> {
        let step = if cursor.seq < target.seq {
            self.batch(shard, cursor, target).await
        } else {
            Ok(Step { tip: cursor.clone(), rows: Vec::new() })
        };
        step.and_then(|Step { tip, rows }| Ok(Step { tip: within(tip, target)?, rows }))
            .map_err(|halt| halt.at(shard.epoch, shard.number))
    }

    async fn batch(self, shard: &Shard, cursor: &Tip, target: &Tip) -> Result<Step, Halt> {
        let (db, Shard { family, instance, epoch, number, .. }) = (self.db, shard);
        let through = target.seq.min(cursor.seq.saturating_add(BATCH_ROWS));
        let rows = verification::events(db, family, *instance, *epoch, *number, cursor.seq, through, BATCH_BYTES).await;
        let rows = rows.map_err(Halt::from_read)?;

        let follows_on = rows.first().is_some_and(|row| row.seq().ok() == Some(cursor.seq + 1));
        if !follows_on && let Some(boundary) = purge_boundary(db, shard).await?.filter(|tip| tip.seq > cursor.seq) {
            // The family's loop checks that an anchor allows it. A purge can also overtake a scrub that has paused.
            return Ok(Step {
                tip: if boundary.seq > target.seq { target.clone() } else { boundary },
                rows: Vec::new(),
            });
        }

        let stubs = self.allowed_stubs(shard, &rows).await?;
        let (rules, shard, cursor) = (self.chain.rules.clone(), shard.clone(), cursor.clone());
        let check = move || check_stored(&rules, &stubs, &shard, cursor, &rows).map(|tip| Step { tip, rows });
        let checking = tokio::task::spawn_blocking(check);
        checking.await.unwrap_or_else(|error| Err(Kind::UndecodableRow.found(format!("checking failed: {error}"))))
    }
}

async fn purge_boundary(db: &Db, shard: &Shard) -> Result<Option<Tip>, Halt> {
    let boundary = verification::purge_boundary(db, shard.instance, shard.epoch, shard.number).await;
    Ok(boundary.map_err(Halt::from_read)?.map(|PurgeBoundary { seq, hash }| Tip { seq, hash }))
}

fn check_stored(rules: &Rules, stubs: &Stubs, shard: &Shard, cursor: Tip, stored: &[StoredEvent]) -> Result<Tip, Halt> {
    let unreadable = |seq| Kind::UndecodableRow.found(format!("seq {seq} has a null or impossible value"));
    let rows = stored.iter().zip(cursor.seq + 1..).map(|(row, seq)| row.read().map_err(|_| unreadable(seq)));
    rows::check(rules, stubs, shard, cursor, &rows.collect::<Result<Vec<_>, _>>()?).map_err(Halt::Found)
}

fn within(tip: Tip, target: &Tip) -> Result<Tip, Halt> {
    if tip.seq > target.seq {
        Err(Kind::Rollback.found(format!("seq {} was verified, and the head is now at {}", tip.seq, target.seq)))
    } else if tip.seq == target.seq && tip.hash != target.hash {
        Err(Kind::HeadMismatch
            .found(format!("seq {} verified as {}, and the head has {}", tip.seq, tip.hash, target.hash)))
    } else {
        Ok(tip)
    }
}
