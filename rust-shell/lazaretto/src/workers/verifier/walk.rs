//! One step along a shard. Tail, scrub and manual jobs differ only in where they start and in who keeps the cursor.

use lazaretto_proof::format::{Shard, Tip};
use lazaretto_proof::rows::{self, Rules};

use super::halt::{Found, Halt, Kind};
use super::work::Chain;
use crate::db::Db;
use crate::db::chain::verification::{self, PurgeBoundary, StoredEvent};

const BATCH_ROWS: i64 = 1000;
const BATCH_BYTES: i32 = 4 * 1024 * 1024;

/// Verifies the batch after `cursor`, and returns where it ends. At the target's seq that is the target itself.
pub async fn step(db: &Db, chain: &Chain, shard: &Shard, cursor: &Tip, target: &Tip) -> Result<Tip, Halt> {
    let reached =
        if cursor.seq < target.seq { batch(db, chain, shard, cursor, target).await } else { Ok(cursor.clone()) };
    reached.and_then(|tip| within(tip, target)).map_err(|halt| halt.at(shard.epoch, shard.number))
}

async fn batch(db: &Db, chain: &Chain, shard: &Shard, cursor: &Tip, target: &Tip) -> Result<Tip, Halt> {
    let Shard { family, instance, epoch, number, .. } = shard;
    let through = target.seq.min(cursor.seq.saturating_add(BATCH_ROWS));
    let stored = verification::events(db, family, *instance, *epoch, *number, cursor.seq, through, BATCH_BYTES).await;
    let stored = stored.map_err(Halt::from_read)?;

    let follows_on = stored.first().is_some_and(|row| row.seq().ok() == Some(cursor.seq + 1));
    if !follows_on && let Some(boundary) = purge_boundary(db, shard).await?.filter(|tip| tip.seq > cursor.seq) {
        // The family's loop checks that an anchor allows it. A purge can also overtake a scrub that has paused.
        return Ok(if boundary.seq > target.seq { target.clone() } else { boundary });
    }

    let (rules, shard, cursor) = (chain.rules.clone(), shard.clone(), cursor.clone());
    let checking = tokio::task::spawn_blocking(move || check_stored(&rules, &shard, cursor, &stored));
    checking.await.unwrap_or_else(|error| Err(Kind::UndecodableRow.found(format!("checking failed: {error}"))))
}

async fn purge_boundary(db: &Db, shard: &Shard) -> Result<Option<Tip>, Halt> {
    let boundary = verification::purge_boundary(db, shard.instance, shard.epoch, shard.number).await;
    Ok(boundary.map_err(Halt::from_read)?.map(|PurgeBoundary { seq, hash }| Tip { seq, hash }))
}

fn check_stored(rules: &Rules, shard: &Shard, cursor: Tip, stored: &[StoredEvent]) -> Result<Tip, Halt> {
    let unreadable = |seq| Kind::UndecodableRow.found(format!("seq {seq} has a null or impossible value"));
    let rows = stored.iter().zip(cursor.seq + 1..).map(|(row, seq)| row.read().map_err(|_| unreadable(seq)));
    rows::check(rules, shard, cursor, &rows.collect::<Result<Vec<_>, _>>()?).map_err(Halt::Found)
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
