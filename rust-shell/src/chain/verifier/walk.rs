//! One step along a shard. Tail, scrub and manual jobs differ only in where they start and in who keeps the cursor.

use sqlx::PgPool;

use super::finding::{Halt, Kind};
use super::rows;
use super::topology::Log;
use crate::chain::format::{Shard, Tip};

const BATCH_ROWS: i64 = 1000;
const BATCH_BYTES: i32 = 4 * 1024 * 1024;

/// Verifies the batch after `cursor`, and returns where it ends. At the target's seq that is the target itself.
pub async fn step(pool: &PgPool, log: &Log, shard: &Shard, cursor: &Tip, target: &Tip) -> Result<Tip, Halt> {
    let reached =
        if cursor.seq < target.seq { batch(pool, log, shard, cursor, target).await } else { Ok(cursor.clone()) };
    reached.and_then(|tip| within(tip, target)).map_err(|halt| halt.at(shard.epoch, shard.number))
}

async fn batch(pool: &PgPool, log: &Log, shard: &Shard, cursor: &Tip, target: &Tip) -> Result<Tip, Halt> {
    let stored = sqlx::query("select * from chain.read_events($1, $2, $3, $4, $5, $6, $7)")
        .bind(&shard.family)
        .bind(shard.instance)
        .bind(shard.epoch)
        .bind(shard.number)
        .bind(cursor.seq)
        .bind(target.seq.min(cursor.seq.saturating_add(BATCH_ROWS)))
        .bind(BATCH_BYTES)
        .fetch_all(pool)
        .await
        .map_err(Halt::from_read)?;

    let (log, shard, cursor) = (log.clone(), shard.clone(), cursor.clone());
    let checking = tokio::task::spawn_blocking(move || rows::check(&log, &shard, cursor, &stored));
    checking.await.unwrap_or_else(|error| Err(Kind::UndecodableRow.found(format!("checking failed: {error}"))))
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
