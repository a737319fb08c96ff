//! One step along a shard. Tail, scrub and manual jobs differ only in where they start and in who keeps the cursor.

use sqlx::{PgPool, Row};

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

    let follows_on = stored.first().is_some_and(|row| row.try_get(0).ok() == Some(cursor.seq + 1));
    if !follows_on && let Some(boundary) = purge_boundary(pool, shard).await?.filter(|tip| tip.seq > cursor.seq) {
        // The family's loop checks that an anchor allows it. A purge can also overtake a scrub that has paused.
        return Ok(if boundary.seq > target.seq { target.clone() } else { boundary });
    }

    let (rules, shard, cursor) = (log.rules.clone(), shard.clone(), cursor.clone());
    let checking = tokio::task::spawn_blocking(move || rows::check_stored(&rules, &shard, cursor, &stored));
    checking.await.unwrap_or_else(|error| Err(Kind::UndecodableRow.found(format!("checking failed: {error}"))))
}

async fn purge_boundary(pool: &PgPool, shard: &Shard) -> Result<Option<Tip>, Halt> {
    let read = sqlx::query_as("select * from chain.read_purge_boundary($1, $2, $3)");
    let read = read.bind(shard.instance).bind(shard.epoch).bind(shard.number).fetch_optional(pool).await;
    Ok(read.map_err(Halt::from_read)?.map(|(seq, hash)| Tip { seq, hash }))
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
