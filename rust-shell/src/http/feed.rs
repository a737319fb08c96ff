//! The event feed, and waiting for it to grow.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::routing::get;
use axum::{Extension, Json, Router};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::PgPool;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout_at};

use super::extract::{Caller, Params, Wait};
use super::{Api, Problem};

const PULSE_INTERVAL: Duration = Duration::from_millis(200);
/// How long a request reads on, even with no `wait`, through pages that hold nothing for its caller.
const SHORTEST_SEARCH: Duration = Duration::from_secs(1);

pub fn router() -> Router<Api> {
    Router::new().route("/v1/events", get(events)).layer(Extension(Pulse::default()))
}

#[derive(Deserialize)]
pub struct FeedParams {
    after: Option<String>,
    limit: Option<i32>,
    #[serde(default)]
    wait: Wait,
}

#[derive(Serialize, Deserialize)]
pub struct FeedPage {
    items: Vec<Value>,
    next: String,
    more: bool,
}

pub async fn events(
    State(api): State<Api>,
    Extension(pulse): Extension<Pulse>,
    Caller(caller): Caller,
    Params(FeedParams { mut after, limit, wait: Wait(wait) }): Params<FeedParams>,
) -> Result<Json<FeedPage>, Problem> {
    let (started, mut seen) = (Instant::now(), None);
    loop {
        let read = sqlx::query_scalar("select quarantine.feed($1, $2, $3)").bind(&after).bind(limit).bind(&caller);
        let sqlx::types::Json::<FeedPage>(page) = read.fetch_one(&api.db).await?;
        let patience = if page.more { wait.max(SHORTEST_SEARCH) } else { wait };
        if !page.items.is_empty() || started.elapsed() >= patience || api.shutdown.is_cancelled() {
            return Ok(Json(page));
        }
        if !page.more {
            let change = timeout_at(started + wait, pulse.other_than(seen, &api.db));
            let Some(Ok(changed)) = api.shutdown.run_until_cancelled(change).await else { return Ok(Json(page)) };
            seen = Some(changed?);
        }
        after = Some(page.next);
    }
}

/// The last answer of `quarantine.feed_pulse`. Requests share it, so a thousand that wait cost the database as one.
#[derive(Clone, Default)]
pub struct Pulse(Arc<Mutex<Option<(Instant, i64)>>>);

impl Pulse {
    async fn other_than(&self, seen: Option<i64>, db: &PgPool) -> sqlx::Result<i64> {
        loop {
            let pulse = self.recent(db).await?;
            if seen != Some(pulse) {
                return Ok(pulse);
            }
            sleep(PULSE_INTERVAL).await;
        }
    }

    async fn recent(&self, db: &PgPool) -> sqlx::Result<i64> {
        let mut last = self.0.lock().await;
        if let Some((_, pulse)) = last.filter(|(taken, _)| taken.elapsed() < PULSE_INTERVAL) {
            return Ok(pulse);
        }
        let pulse = sqlx::query_scalar("select quarantine.feed_pulse()").fetch_one(db).await?;
        *last = Some((Instant::now(), pulse));
        Ok(pulse)
    }
}
