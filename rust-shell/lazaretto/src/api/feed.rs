//! The event feed, and waiting for it to grow.

mod watcher;

use std::time::Duration;

use axum::extract::State;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::time::{Instant, timeout_at};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use self::watcher::Watchers;
use super::extract::{Caller, Params, Wait};
use super::schemas::FeedEvent;
use super::shares::Shares;
use super::{Api, Problem};
use crate::db::quarantine::events;

/// How long a request reads on, even with no `wait`, through pages that hold nothing for its caller.
const SHORTEST_SEARCH: Duration = Duration::from_secs(1);

pub fn router() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(events)).layer(Extension(Watchers::default()))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct FeedParams {
    /// A cursor, `start` or `now`
    after: Option<String>,
    /// All of the tenant's events in this family, in place of those about files. It takes the scope `audit`
    family: Option<String>,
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

/// Read the tenant's events from a cursor
#[utoipa::path(
    get, path = "/v1/events", tag = "files", params(FeedParams),
    responses((status = 200, description = "Events, and the cursor to go on from", body = FeedPage)),
)]
pub async fn events(
    State(api): State<Api>,
    Extension(watchers): Extension<Watchers>,
    Caller(caller): Caller,
    Params(FeedParams { mut after, family, limit, wait: Wait(wait) }): Params<FeedParams>,
) -> Result<Json<FeedPage>, Problem> {
    let (started, shares) = (Instant::now(), Shares::current());
    loop {
        // Taken before the read, so that an event which comes during the read still wakes us.
        let version = watchers.version(family.as_deref());
        let events::FeedPage { page, tenant } =
            shares.in_turn(events::feed(&api.db, after.as_deref(), limit, &caller, family.as_deref())).await?;
        let page: FeedPage = serde_json::from_str(page.get()).map_err(Problem::internal)?;
        let longest = if page.more { wait.max(SHORTEST_SEARCH) } else { wait };
        if !page.items.is_empty() || started.elapsed() >= longest || api.shutdown.is_cancelled() {
            return Ok(Json(page));
        }
        if !page.more {
            let changes =
                timeout_at(started + wait, watchers.changes_for(family.as_deref(), &tenant, version, &api.db));
            let Some(Ok(changes)) = api.shutdown.run_until_cancelled(changes).await else { return Ok(Json(page)) };
            changes?;
        }
        after = Some(page.next);
    }
}
