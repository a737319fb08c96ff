//! Keeps calling `chain.archive` and `chain.purge`, which decide what may go.

use std::time::Duration;

use sqlx::PgPool;
use tokio_util::sync::CancellationToken;

const BATCH: i32 = 5000;

pub async fn run(pool: PgPool, poll_interval: Duration, stop: CancellationToken) {
    super::repeat("archiver", poll_interval * 20, &stop, || round(&pool)).await;
}

/// Says whether a shard has more.
async fn round(pool: &PgPool) -> anyhow::Result<bool> {
    let work: Vec<(String, i32, i32, String)> =
        sqlx::query_as("select * from chain.archiver_work()").fetch_all(pool).await?;
    let mut more = false;
    for (family, epoch, shard, step) in work {
        let call = match step.as_str() {
            "purge" => sqlx::query_scalar::<_, i64>("select chain.purge($1, $2, $3, $4)"),
            _ => sqlx::query_scalar("select chain.archive($1, $2, $3, $4)"),
        };
        match call.bind(&family).bind(epoch).bind(shard).bind(BATCH).fetch_one(pool).await {
            Ok(rows) => {
                more |= rows == i64::from(BATCH);
                metrics::counter!("lazaretto_chain_retired_total", "family" => family, "step" => step)
                    .increment(rows as u64);
            }
            Err(error) => {
                tracing::warn!(family, step, error = crate::db::describe(&error), "a shard was left as it is")
            }
        }
    }
    sqlx::query("select chain.propose_boundaries()").execute(pool).await?;
    Ok(more)
}
