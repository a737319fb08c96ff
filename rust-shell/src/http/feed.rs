//! The event feed, and waiting for it to grow.

mod lookout;

use std::time::Duration;

use axum::extract::State;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::time::{Instant, timeout_at};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use self::lookout::Lookout;
use super::extract::{Caller, Params, Wait};
use super::schemas::FeedEvent;
use super::visit::Visit;
use super::{Api, Problem};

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
    let (started, visit) = (Instant::now(), Visit::current());
    loop {
        // Taken before the read, so that a later look finds whatever the read has missed.
        let looks = lookout.looks();
        let read = sqlx::query_as("select quarantine.feed($1, $2, $3), quarantine.feed_tenant($3)");
        let (sqlx::types::Json::<FeedPage>(page), tenant): (_, String) =
            visit.in_turn(read.bind(&after).bind(limit).bind(&caller).fetch_one(&api.db)).await?;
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
