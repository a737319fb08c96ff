//! The scanner's chores: expiring uploads, removing bytes that are due, and requeueing files that passed unscanned.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures::{StreamExt, stream};
use tokio_util::sync::CancellationToken;

use super::Scanner;
use crate::db::quarantine::scanning;
use crate::db::quarantine::store as records;

pub async fn run(scanner: Arc<Scanner>, shutdown: CancellationToken) {
    let mut failing = false;
    while !shutdown.is_cancelled() {
        let outcome = round(&scanner).await;
        if let (Err(error), false) = (&outcome, failing) {
            tracing::warn!(error = crate::db::describe_causes(error), "housekeeping is held up");
        }
        failing = outcome.is_err();
        if !outcome.unwrap_or(false) {
            shutdown.run_until_cancelled(tokio::time::sleep(Duration::from_secs(1))).await;
        }
    }
}

/// Apart from the other chores, because a look passes over every old file that is under a hold, and may take long.
pub async fn delete_old_files(scanner: Arc<Scanner>, shutdown: CancellationToken) {
    while !shutdown.is_cancelled() {
        let started = Instant::now();
        let deleted = records::delete_old_files(&scanner.db).await;
        if let Err(error) = &deleted {
            tracing::warn!(error = crate::db::describe(error), "files past keep_files will be deleted later");
        }
        let pause = match deleted {
            Ok(1..) => started.elapsed(),
            _ => (started.elapsed() * 20).clamp(Duration::from_secs(1), Duration::from_secs(60)),
        };
        shutdown.run_until_cancelled(tokio::time::sleep(pause)).await;
    }
}

pub async fn sweep_daily(scanner: Arc<Scanner>, shutdown: CancellationToken) {
    let sweeps = async {
        loop {
            if let Err(error) = scanner.store.remove_unfinished_writes().await {
                tracing::warn!(%error, "unfinished writes were not cleared from the store");
            }
            tokio::time::sleep(Duration::from_secs(24 * 3600)).await;
        }
    };
    shutdown.run_until_cancelled(sweeps).await;
}

/// Whether there was anything to do.
async fn round(scanner: &Scanner) -> Result<bool> {
    let requeued = scanning::requeue_unscanned(&scanner.db, &scanner.name).await?;
    if requeued > 0 {
        tracing::info!(requeued, "files that passed without a real scan were requeued");
    }

    let expired = records::expire(&scanner.db).await?;

    // In a store that is not ours every object would seem to be gone already, so it is checked on both sides.
    let Scanner { db, store, .. } = scanner;
    store.check_unless_recent().await?;
    let due = records::claim_deletions(db).await?;
    if due.is_empty() {
        return Ok(requeued + expired > 0);
    }
    let removals = stream::iter(due).map(|key| async move { store.remove(&key).await.map(|()| key) });
    let (removed, failed): (Vec<_>, Vec<_>) =
        removals.buffer_unordered(8).collect::<Vec<_>>().await.into_iter().partition(Result::is_ok);
    store.check().await?;
    records::finish_deletions(db, &removed.into_iter().flatten().collect::<Vec<_>>()).await?;
    failed.into_iter().try_for_each(|failure| failure.map(drop))?;
    Ok(true)
}
