//! The HTTP API. A handler parses, calls one function, and maps the result.

pub(crate) mod actors;
mod browsers;
mod budget;
pub mod chain;
mod connections;
pub(crate) mod content;
mod credentials;
pub(crate) mod csv;
pub(crate) mod decisions;
pub mod extract;
mod feed;
mod files;
pub mod form;
pub mod headers;
mod health;
mod labels;
mod linger;
mod openapi;
mod problem;
pub mod proofs;
pub mod refusals;
pub mod schemas;
mod server;
pub(crate) mod shares;
mod tenant;
pub mod tus;
pub(crate) mod unlock;
pub(crate) mod upload;

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::{DefaultBodyLimit, MatchedPath, Request};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::Response;
use tokio_util::sync::CancellationToken;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use self::browsers::TicketRequest;
use self::budget::Budget;
use self::credentials::Credentials;
pub use self::health::Health;
pub use self::problem::Problem;
pub use self::server::serve;
use crate::config::Config;
use crate::db::Db;
use crate::db::quarantine::uploads::Uploads;
use crate::store::Store;
use crate::workers::scan::Wakeups;

pub const ACTOR_HEADER: &str = "lazaretto-actor";
/// How long a request waits for memory or a connection's share: long enough for a burst to drain.
const LONGEST_QUEUING: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Api {
    config: Arc<Config>,
    pub(crate) db: Db,
    pub(crate) uploads: Arc<Uploads>,
    store: Store,
    /// Separate memory budgets, so that slow downloads cannot keep uploads out, or the reverse.
    incoming: Budget,
    outgoing: Budget,
    /// A request needs a turn to call the database. There is one for each connection.
    turns: Budget,
    credentials: Arc<Credentials>,
    wakeups: Arc<Wakeups>,
    pub(crate) actors: Arc<actors::Verifier>,
    shutdown: CancellationToken,
}

impl Api {
    pub fn new(config: &Config, db: Db, store: Store, wakeups: Arc<Wakeups>, shutdown: CancellationToken) -> Self {
        Self {
            config: Arc::new(config.clone()),
            uploads: Arc::new(Uploads::start(&db)),
            credentials: Arc::new(Credentials::start(&db)),
            turns: Budget::new(config.database_connections.into(), crate::db::CONNECT_TIMEOUT),
            db,
            store,
            incoming: Budget::new(config.transfer_memory / 3, LONGEST_QUEUING),
            outgoing: Budget::new(config.transfer_memory / 3 * 2, LONGEST_QUEUING),
            wakeups,
            actors: Arc::default(),
            shutdown,
        }
    }

    /// `path` as clients reach it, if `public_url` says how.
    pub(crate) fn public_url(&self, path: &str) -> Option<String> {
        self.config.public_url.as_ref().map(|base| format!("{}{path}", base.as_str().trim_end_matches('/')))
    }
}

/// A process without the API role still answers for its health and metrics.
pub fn router(config: &Config, api: Option<Api>, console: Router, health: Health) -> Router {
    let operations = OpenApiRouter::new()
        .routes(routes!(upload::upload, files::list, decisions::delete_matching))
        .routes(routes!(files::show, labels::change, decisions::delete))
        .routes(routes!(tenant::usage))
        .routes(routes!(tenant::policy))
        .routes(routes!(files::contents))
        .routes(routes!(files::downloaders))
        .routes(routes!(content::content))
        .routes(routes!(content::linked))
        .routes(routes!(decisions::accept))
        .routes(routes!(decisions::reject))
        .routes(routes!(decisions::rescan))
        .routes(routes!(unlock::unlock))
        .routes(routes!(decisions::scan_override))
        .routes(routes!(decisions::refuse))
        .routes(routes!(browsers::create_ticket))
        .routes(routes!(browsers::create_link))
        .merge(tus::router())
        .merge(feed::router())
        .merge(proofs::router())
        .merge(chain::router());
    let routes =
        openapi::publish(health::router(health).merge(api.map(|api| operations.with_state(api)).unwrap_or_default()))
            .merge(console)
            .fallback(async || Problem::new(StatusCode::NOT_FOUND, "route_not_found", "There is no such path."))
            .method_not_allowed_fallback(async || {
                Problem::new(
                    StatusCode::METHOD_NOT_ALLOWED,
                    "method_not_allowed",
                    "This path does not take that method.",
                )
            });
    with_layers(routes, config)
}

/// For connections past the limit.
fn refusing_router(config: &Config) -> Router {
    with_layers(Router::new().fallback(async || Problem::overloaded()), config)
}

fn with_layers(routes: Router, config: &Config) -> Router {
    routes
        // Each handler that reads a body sets its own limit.
        .layer(DefaultBodyLimit::disable())
        .layer(middleware::from_fn(shares::track))
        .layer(middleware::map_request_with_state(config.client_timeout, linger::guard_body))
        .layer(browsers::cors(&config.cors_origins))
        .layer(middleware::from_fn(tus::advertise))
        .layer(middleware::from_fn(finish))
}

/// Logs the route and never the URL, whose query may hold a file's name.
async fn finish(route: Option<MatchedPath>, request: Request, next: Next) -> Response {
    let (started, method) = (Instant::now(), request.method().clone());
    let mut response = next.run(request).await;
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));

    let (route, status) = (route.as_ref().map_or("unknown", MatchedPath::as_str), response.status().as_u16());
    if !health::ROUTES.contains(&route) {
        tracing::info!(%method, route, status, ms = started.elapsed().as_millis() as u64, "request");
        let labels = [("route", route.to_owned()), ("status", status.to_string())];
        metrics::counter!("lazaretto_http_requests_total", &labels).increment(1);
    }
    response
}
