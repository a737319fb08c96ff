//! Keeps calling `chain.drain`. The events never leave the database.

use std::time::{Duration, Instant};

use futures::StreamExt;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use crate::db::Db;
use crate::db::chain::drain::{self, Backlog};

const BATCH: i32 = 1000;
const SHARDS_AT_ONCE: usize = 4;
/// Shards start this far apart, so that a round of small batches does not take every core from live calls at once.
const STAGGER: Duration = Duration::from_millis(2);
/// As long as `chain.drain` waits for a head, so that a locked shard does not set the pace of the others.
const SLICE: Duration = Duration::from_secs(1);
/// After a search of all staged rows, the next waits this many times as long as that one took.
const FULL_SEARCH_SPACING: u32 = 20;
/// Well inside the two minutes after which a staged event makes status stale.
const LONGEST_SPACING: Duration = Duration::from_secs(30);

pub async fn run(db: Db, poll_interval: Duration, stop: CancellationToken) {
    let search = Mutex::new(Search { from_id: 0, highest_id: 0, next_full_search: Instant::now() });
    super::repeat("drainer", poll_interval, &stop, || drain_all(&db, &search, poll_interval)).await;
}

/// Remembers where in the staging table work was last found, and starts the next search there. Drained rows slow a
/// search from the start until vacuum removes them, which a long transaction prevents. But only a search from the start
/// finds rows that were committed late, so one is made as often as it is cheap.
struct Search {
    from_id: i64,
    highest_id: i64,
    next_full_search: Instant,
}

impl Search {
    async fn backlogs(&mut self, db: &Db) -> sqlx::Result<Vec<Backlog>> {
        let started = Instant::now();
        let is_full = started >= self.next_full_search;
        let backlogs = drain::shards_to_drain(db, if is_full { 0 } else { self.from_id }).await?;
        if is_full {
            self.next_full_search = started + (started.elapsed() * FULL_SEARCH_SPACING).min(LONGEST_SPACING);
        }
        let first_ids = backlogs.iter().map(|backlog| backlog.first_id);
        self.highest_id = first_ids.clone().fold(self.highest_id, i64::max);
        self.from_id = first_ids.min().unwrap_or(self.highest_id);
        Ok(backlogs)
    }
}

async fn drain_all(db: &Db, search: &Mutex<Search>, poll_interval: Duration) -> anyhow::Result<bool> {
    let backlogs = search.lock().await.backlogs(db).await?;
    let results: Vec<_> = futures::stream::iter(backlogs)
        .then(async |backlog| {
            tokio::time::sleep(STAGGER).await;
            backlog
        })
        .map(|backlog| drain_shard(db, backlog))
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
async fn drain_shard(db: &Db, backlog: Backlog) -> sqlx::Result<i32> {
    let started = Instant::now();
    loop {
        let drained = drain_batch(db, &backlog).await?;
        if drained < BATCH || started.elapsed() > SLICE {
            return Ok(drained);
        }
    }
}

async fn drain_batch(db: &Db, Backlog { family, shard, first_id }: &Backlog) -> sqlx::Result<i32> {
    let drained = drain::drain(&drain::with_time_limits(db), family, *shard, BATCH, *first_id).await?;
    metrics::counter!("lazaretto_chain_drained_total", "family" => family.clone()).increment(drained as u64);
    Ok(drained)
}
