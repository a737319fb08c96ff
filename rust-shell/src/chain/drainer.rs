//! Keeps calling `chain.drain`. The events never leave the database.

use std::time::{Duration, Instant};

use futures::StreamExt;
use sqlx::PgPool;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

const BATCH: i32 = 1000;
const SHARDS_AT_ONCE: usize = 4;
/// Shards start this far apart, so that a round of small batches does not take every core from live calls at once.
const STAGGER: Duration = Duration::from_millis(2);
/// As long as `chain.drain` waits for a head, so that a locked shard does not set the pace of the others.
const SLICE: Duration = Duration::from_secs(1);
/// How many times longer the drainer goes without a look at all of staging than the last such look took.
const FULL_LOOK_SPACING: u32 = 20;
/// Well inside the two minutes after which a staged event makes status stale.
const LONGEST_SPACING: Duration = Duration::from_secs(30);

/// A drainer owns its rows and its head by their locks, so one that hangs must lose them.
const BEGIN: &str = "begin; set local statement_timeout = '60s'; set local idle_in_transaction_session_timeout = '10s'";

pub async fn run(pool: PgPool, poll_interval: Duration, stop: CancellationToken) {
    let lookout = Mutex::new(Lookout { from_id: 0, highest_id: 0, next_full_look: Instant::now() });
    super::repeat("drainer", poll_interval, &stop, || drain_all(&pool, &lookout, poll_interval)).await;
}

#[derive(sqlx::FromRow)]
struct Backlog {
    family: String,
    shard: i32,
    first_id: i64,
}

/// Drained rows stay in the way until vacuum removes them, which a long transaction prevents. So a look starts where
/// the last one found work. Only a full look finds what was committed late, and while those are quick, all are full.
struct Lookout {
    from_id: i64,
    highest_id: i64,
    next_full_look: Instant,
}

impl Lookout {
    async fn look(&mut self, pool: &PgPool) -> sqlx::Result<Vec<Backlog>> {
        let mut connection = pool.acquire().await?;
        let started = Instant::now();
        let is_full = started >= self.next_full_look;
        let backlogs: Vec<Backlog> = sqlx::query_as("select * from chain.shards_to_drain($1)")
            .bind(if is_full { 0 } else { self.from_id })
            .fetch_all(&mut *connection)
            .await?;
        if is_full {
            self.next_full_look = started + (started.elapsed() * FULL_LOOK_SPACING).min(LONGEST_SPACING);
        }
        let first_ids = backlogs.iter().map(|backlog| backlog.first_id);
        self.highest_id = first_ids.clone().fold(self.highest_id, i64::max);
        self.from_id = first_ids.min().unwrap_or(self.highest_id);
        Ok(backlogs)
    }
}

async fn drain_all(pool: &PgPool, lookout: &Mutex<Lookout>, poll_interval: Duration) -> anyhow::Result<bool> {
    let backlogs = lookout.lock().await.look(pool).await?;
    let results: Vec<_> = futures::stream::iter(backlogs)
        .then(async |backlog| {
            tokio::time::sleep(STAGGER).await;
            backlog
        })
        .map(|backlog| drain(pool, backlog))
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
async fn drain(pool: &PgPool, backlog: Backlog) -> sqlx::Result<i32> {
    let started = Instant::now();
    loop {
        let drained = drain_batch(pool, &backlog).await?;
        if drained < BATCH || started.elapsed() > SLICE {
            return Ok(drained);
        }
    }
}

async fn drain_batch(pool: &PgPool, Backlog { family, shard, first_id }: &Backlog) -> sqlx::Result<i32> {
    let mut transaction = pool.begin_with(BEGIN).await?;
    let drained: i32 = sqlx::query_scalar("select chain.drain($1, $2, $3, $4)")
        .bind(family)
        .bind(shard)
        .bind(BATCH)
        .bind(first_id)
        .fetch_one(&mut *transaction)
        .await?;
    transaction.commit().await?;
    metrics::counter!("lazaretto_chain_drained_total", "family" => family.clone()).increment(drained as u64);
    Ok(drained)
}
