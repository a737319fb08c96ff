//! The event feed, and waiting for it to grow.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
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
/// An event makes all of its tenant's waiting requests read again. This keeps that to 500 reads a second.
const REST_PER_WAITER: Duration = Duration::from_millis(2);
/// How long a request reads on, even with no `wait`, through pages that hold nothing for its caller.
const SHORTEST_SEARCH: Duration = Duration::from_secs(1);

pub fn router() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(events)).layer(Extension(Lookout::default()))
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
    items: Vec<Box<RawValue>>,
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
    Extension(lookout): Extension<Lookout>,
    Caller(caller): Caller,
    Params(FeedParams { mut after, limit, wait: Wait(wait) }): Params<FeedParams>,
) -> Result<Json<FeedPage>, Problem> {
    let started = Instant::now();
    loop {
        // Taken before the read, so that a later look finds whatever the read has missed.
        let looks = lookout.news.borrow().looks;
        let read = sqlx::query_as("select quarantine.feed($1, $2, $3), quarantine.feed_tenant($3)");
        let (sqlx::types::Json::<FeedPage>(page), tenant): (_, String) =
            read.bind(&after).bind(limit).bind(&caller).fetch_one(&api.db).await?;
        let patience = if page.more { wait.max(SHORTEST_SEARCH) } else { wait };
        if !page.items.is_empty() || started.elapsed() >= patience || api.shutdown.is_cancelled() {
            return Ok(Json(page));
        }
        if !page.more {
            let news = timeout_at(started + wait, lookout.news_for(&tenant, looks, &api.db));
            let Some(Ok(news)) = api.shutdown.run_until_cancelled(news).await else { return Ok(Json(page)) };
            news?;
        }
        after = Some(page.next);
    }
}

/// Watches `quarantine.feed_news`. One waiting request polls it for all, so many cost the database no more than one.
#[derive(Clone, Default)]
pub struct Lookout {
    news: watch::Sender<News>,
    post: Arc<Mutex<Post>>,
}

/// Counts the looks that found something, and keeps the last that concerned everyone, and each tenant since.
#[derive(Default)]
struct News {
    looks: u64,
    for_everyone: u64,
    for_tenant: HashMap<String, u64>,
}

#[derive(Default)]
struct Post {
    place: Option<Value>,
    next_look: Option<Instant>,
}

impl Lookout {
    async fn news_for(&self, tenant: &str, after_look: u64, db: &PgPool) -> sqlx::Result<()> {
        let mut news = self.news.subscribe();
        let concerns_us = |news: &News| *news.for_tenant.get(tenant).unwrap_or(&news.for_everyone) > after_look;
        tokio::select! {
            biased;
            Ok(_) = news.wait_for(concerns_us) => Ok(()),
            Err(error) = self.poll(db) => Err(error),
        }
    }

    async fn poll(&self, db: &PgPool) -> sqlx::Result<Infallible> {
        let mut post = self.post.lock().await;
        loop {
            sleep_until(post.next_look.unwrap_or_else(Instant::now)).await;
            let rest = SHORTEST_REST.max(REST_PER_WAITER * self.news.receiver_count() as u32);
            post.next_look = Some(Instant::now() + rest);
            let look = sqlx::query_as("select * from quarantine.feed_news($1)").bind(&post.place);
            let (place, tenants) = look.fetch_one(db).await?;
            post.place = Some(place);
            self.news.send_if_modified(|news| news.add(tenants));
        }
    }
}

impl News {
    /// None stands for everyone. Says whether there was anything.
    fn add(&mut self, tenants: Option<Vec<String>>) -> bool {
        let look = self.looks + 1;
        match tenants {
            None => (self.for_everyone, self.for_tenant) = (look, HashMap::new()),
            Some(tenants) if tenants.is_empty() => return false,
            Some(tenants) => self.for_tenant.extend(tenants.into_iter().map(|tenant| (tenant, look))),
        }
        self.looks = look;
        true
    }
}
