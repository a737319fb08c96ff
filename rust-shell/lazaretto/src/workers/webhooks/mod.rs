//! Posts the events that SQL says each endpoint is owed, and reports how that went.

mod post;
pub mod signature;

use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use self::post::Failure;
use crate::db;
use crate::db::Db;
use crate::db::quarantine::webhooks::{self, Claim};

fn timeout(claim: &Claim) -> Duration {
    Duration::from_secs_f64(claim.timeout_seconds)
}

/// Each endpoint gets a task of its own, with no limit on them, so that none can wait behind another.
pub async fn run(db: Db, poll_interval: Duration, stop: CancellationToken) {
    let mut deliveries = JoinSet::new();
    while !stop.is_cancelled() {
        let mut rest = poll_interval;
        match webhooks::claim(&db).await {
            Ok(claims) => {
                for claim in claims {
                    deliveries.spawn(deliver(db.clone(), claim, stop.clone()));
                }
            }
            Err(error) => {
                tracing::warn!(error = db::describe(&error), "webhooks will be tried again");
                rest = db::PAUSE_AFTER_ERROR;
            }
        }
        tokio::select! {
            Some(_) = deliveries.join_next() => while deliveries.try_join_next().is_some() {},
            () = tokio::time::sleep(rest) => {}
            () = stop.cancelled() => {}
        }
    }
    deliveries.join_all().await;
}

async fn deliver(db: Db, claim: Claim, stop: CancellationToken) {
    let webhook = claim.id.to_string();
    if claim.token.is_none() {
        count(&webhook, "cursor_gone", 1);
        return tracing::error!(webhook, "a webhook is paused, because the history at its cursor is gone");
    }
    let (delivered, failure) = post_in_order(&claim, &stop).await;
    let error = failure.as_ref().map(|failure| failure.code.as_str());
    count(&webhook, "delivered", delivered);
    count(&webhook, "failed", error.is_some().into());

    let retry_after = failure.as_ref().and_then(|failure| failure.retry_after_seconds).map(f64::from);
    match webhooks::finish(&db, claim.token, delivered as i32, error, retry_after).await {
        Ok(outcome) if error.is_some() => tracing::warn!(webhook, error, outcome, "a webhook was not delivered"),
        Ok(_) => {}
        Err(error) => tracing::warn!(webhook, error = db::describe(&error), "a webhook's batch will be sent again"),
    }
}

/// How many events were taken, and what stopped the next. No request starts after one timeout, so the last one ends
/// within the lease, which is two.
async fn post_in_order(claim: &Claim, stop: &CancellationToken) -> (u64, Option<Failure>) {
    let (started, mut delivered) = (Instant::now(), 0);
    for event in claim.events.iter().take_while(|_| started.elapsed() < timeout(claim)) {
        match stop.run_until_cancelled(post::post(claim, event)).await {
            Some(Ok(())) => delivered += 1,
            Some(Err(failure)) => return (delivered, Some(failure)),
            None => break,
        }
    }
    (delivered, None)
}

fn count(webhook: &str, outcome: &'static str, events: u64) {
    metrics::counter!("lazaretto_webhook_events_total", "webhook" => webhook.to_owned(), "outcome" => outcome)
        .increment(events);
}
