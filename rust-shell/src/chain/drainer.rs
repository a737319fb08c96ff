//! Keeps calling `chain.drain`. The events never leave the database.

use std::time::{Duration, Instant};

use futures::StreamExt;
use sqlx::PgPool;
use tokio_util::sync::CancellationToken;

const BATCH: i32 = 1000;
const SHARDS_AT_ONCE: usize = 4;
/// As long as `chain.drain` waits for a head, so that a locked shard does not set the pace of the others.
const SLICE: Duration = Duration::from_secs(1);

/// A drainer owns its rows and its head by their locks, so one that hangs must lose them.
const BEGIN: &str = "begin; set local statement_timeout = '60s'; set local idle_in_transaction_session_timeout = '10s'";

pub async fn run(pool: PgPool, poll_interval: Duration, stop: CancellationToken) {
    super::repeat("drainer", poll_interval, &stop, || drain_all(&pool, poll_interval)).await;
}

async fn drain_all(pool: &PgPool, poll_interval: Duration) -> anyhow::Result<bool> {
    let shards: Vec<(String, i32)> = sqlx::query_as("select * from chain.shards_to_drain()").fetch_all(pool).await?;
    let results: Vec<_> = futures::stream::iter(shards)
        .map(|(family, shard)| drain(pool, family, shard))
        .buffer_unordered(SHARDS_AT_ONCE)
        .collect()
        .await;

    let largest = results.iter().flatten().copied().max().unwrap_or(0);
    if let Some(error) = results.into_iter().find_map(Result::err) {
        // One stuck shard must not make the others wait out the pause.
        if largest == 0 {
            return Err(error.into());
        }
        tracing::warn!(error = crate::db::describe(&error), "a shard was not drained");
    }
    if (1..BATCH).contains(&largest) {
        // Under a trickle, a short wait makes one batch out of what would be many transactions.
        tokio::time::sleep(poll_interval / 2).await;
    }
    Ok(largest > 0)
}

/// Returns the size of the last batch.
async fn drain(pool: &PgPool, family: String, shard: i32) -> sqlx::Result<i32> {
    let started = Instant::now();
    loop {
        let drained = drain_batch(pool, &family, shard).await?;
        if drained < BATCH || started.elapsed() > SLICE {
            return Ok(drained);
        }
    }
}

async fn drain_batch(pool: &PgPool, family: &str, shard: i32) -> sqlx::Result<i32> {
    let mut transaction = pool.begin_with(BEGIN).await?;
    let drained: i32 = sqlx::query_scalar("select chain.drain($1, $2, $3)")
        .bind(family)
        .bind(shard)
        .bind(BATCH)
        .fetch_one(&mut *transaction)
        .await?;
    transaction.commit().await?;
    metrics::counter!("lazaretto_chain_drained_total", "family" => family.to_owned()).increment(drained as u64);
    Ok(drained)
}
