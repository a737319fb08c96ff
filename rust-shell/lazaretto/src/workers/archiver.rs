//! Keeps calling `chain.archive`, `chain.purge` and `chain.erase_due`, which decide what may go.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::db::Db;
use crate::db::chain::retention::{self, Step, Work};

const BATCH: i32 = 5000;

pub async fn run(db: Db, poll_interval: Duration, stop: CancellationToken) {
    tokio::join!(
        super::repeat("archiver", poll_interval * 20, &stop, || round(&db)),
        // More often, because somebody may be waiting.
        super::repeat("eraser", poll_interval * 4, &stop, || async { Ok(retention::erase_due(&db).await? > 0) }),
    );
}

/// Says whether a shard has more.
async fn round(db: &Db) -> anyhow::Result<bool> {
    let mut more = false;
    for Work { family, epoch, shard, step } in retention::archiver_work(db).await? {
        let done = match step {
            Step::Archive => retention::archive(db, &family, epoch, shard, BATCH).await,
            Step::Purge => retention::purge(db, &family, epoch, shard, BATCH).await,
        };
        match done {
            Ok(rows) => {
                more |= rows == i64::from(BATCH);
                metrics::counter!("lazaretto_chain_retired_total", "family" => family, "step" => step.to_string())
                    .increment(rows as u64);
            }
            Err(error) => {
                tracing::warn!(family, %step, error = crate::db::describe(&error), "a shard was left as it is")
            }
        }
    }
    retention::propose_boundaries(db).await?;
    Ok(more)
}
