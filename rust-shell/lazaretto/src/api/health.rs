//! Liveness, readiness and metrics.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde_json::json;
use tokio_util::sync::CancellationToken;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::db::Db;
use crate::db::quarantine::scanning;
use crate::store::Store;
use crate::telemetry;

pub const ROUTES: [&str; 3] = ["/healthz", "/readyz", "/metrics"];

#[derive(Clone)]
pub struct Health {
    /// Every pool of the process.
    pub databases: Vec<Db>,
    /// Set if a role handles files.
    pub files: Option<(Db, Store)>,
    pub shutdown: CancellationToken,
}

pub fn router(health: Health) -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(liveness)).routes(routes!(readiness)).routes(routes!(scrape)).with_state(health)
}

/// Whether the process lives
#[utoipa::path(
    get, path = "/healthz", tag = "operations", security(()),
    responses((status = 200, description = "It does", body = Object)),
)]
async fn liveness() -> impl IntoResponse {
    Json(json!({"status": "ok"}))
}

/// Whether the database takes writes, and the store can be reached
///
/// Scanners are reported and never counted, because uploads are admitted while clamd is down.
#[utoipa::path(
    get, path = "/readyz", tag = "operations", security(()),
    responses((status = 200, description = "Yes", body = Object), (status = 503, description = "No", body = Object)),
)]
async fn readiness(State(health): State<Health>) -> impl IntoResponse {
    let problem = crate::db::health::check(&health.databases).await.err().map(|unhealthy| unhealthy.code());
    let database = problem.is_none();
    let (mut store, mut scanners) = (None, None);
    if let (Some((db, files)), true) = (&health.files, database) {
        store = Some(files.check_unless_recent().await.is_ok());
        scanners = scanning::scanners(db).await.ok();
    }
    let ready = database && store != Some(false) && !health.shutdown.is_cancelled();
    let status = if ready { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    (
        status,
        Json(
            json!({"ready": ready, "database": database, "database_problem": problem, "store": store, "scanners": scanners}),
        ),
    )
}

/// Prometheus metrics
#[utoipa::path(
    get, path = "/metrics", tag = "operations", security(()),
    responses((status = 200, description = "The text format", body = String)),
)]
async fn scrape(State(health): State<Health>) -> impl IntoResponse {
    if let Some((db, _)) = &health.files {
        // With the database down, the last values stand and the counters are still worth having.
        let _ = tokio::time::timeout(Duration::from_secs(2), telemetry::watch::sample_backlog(db)).await;
    }
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], telemetry::render())
}
