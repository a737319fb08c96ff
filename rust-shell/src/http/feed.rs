//! The event feed, and waiting for it to grow.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::PgPool;
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep_until, timeout_at};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::extract::{Caller, Params, Wait};
use super::schemas::FeedEvent;
use super::{Api, Problem};

const SHORTEST_REST: Duration = Duration::from_millis(200);
/// Any tenant's event makes every waiting request read again. This keeps that to 500 reads a second.
const REST_PER_WAITER: Duration = Duration::from_millis(2);
/// How long a request reads on, even with no `wait`, through pages that hold nothing for its caller.
const SHORTEST_SEARCH: Duration = Duration::from_secs(1);

pub fn router() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(events)).layer(Extension(Pulse::default()))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct FeedParams {
    /// A cursor, `start` or `now`
    after: Option<String>,
    limit: Option<i32>,
    /// The most seconds, up to 60, to hold the answer for an event
    #[param(value_type = Option<f64>, minimum = 0)]
    #[serde(default)]
    wait: Wait,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct FeedPage {
    #[schema(value_type = Vec<FeedEvent>)]
    items: Vec<Value>,
    next: String,
    more: bool,
}

/// Read the tenant's file events from a cursor
#[utoipa::path(
    get, path = "/v1/events", tag = "files", params(FeedParams),
    responses((status = 200, description = "Events, and the cursor to go on from", body = FeedPage)),
)]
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
            seen = changed?;
        }
        after = Some(page.next);
    }
}

/// Watches `quarantine.feed_pulse`. One waiting request polls it for all, so many cost the database no more than one.
#[derive(Clone, Default)]
pub struct Pulse {
    latest: watch::Sender<Option<i64>>,
    next_poll: Arc<Mutex<Option<Instant>>>,
}

impl Pulse {
    async fn other_than(&self, seen: Option<i64>, db: &PgPool) -> sqlx::Result<Option<i64>> {
        let mut latest = self.latest.subscribe();
        tokio::select! {
            biased;
            Ok(pulse) = latest.wait_for(|pulse| *pulse != seen) => Ok(*pulse),
            Err(error) = self.poll(db) => Err(error),
        }
    }

    async fn poll(&self, db: &PgPool) -> sqlx::Result<Infallible> {
        let mut next_poll = self.next_poll.lock().await;
        loop {
            sleep_until(next_poll.unwrap_or_else(Instant::now)).await;
            let rest = SHORTEST_REST.max(REST_PER_WAITER * self.latest.receiver_count() as u32);
            *next_poll = Some(Instant::now() + rest);
            let pulse = Some(sqlx::query_scalar("select quarantine.feed_pulse()").fetch_one(db).await?);
            self.latest.send_if_modified(|latest| std::mem::replace(latest, pulse) != pulse);
        }
    }
}
