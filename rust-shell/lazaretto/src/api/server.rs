//! Accepts connections, up to a limit, and gives up on clients that stop sending their headers or reading the answer.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_io_timeout::TimeoutStream;
use tokio_util::sync::CancellationToken;

use super::connections::Connections;
use crate::config::Config;

/// Also how long an idle connection is kept: longer than load balancers keep theirs, so that they close first.
const HEADER_TIMEOUT: Duration = Duration::from_secs(75);
/// What each connection may buffer, and so the limit on a request's headers.
const BUFFER: usize = 32 << 10;
/// Past the limit, this many connections at a time are told so. More wait in the kernel's queue.
const BEING_REFUSED: usize = 128;
const TIME_TO_REFUSE: Duration = Duration::from_secs(2);
/// Descriptors for the database, clamd, the store and the refusals.
const OTHER_FILES: usize = 512;

pub async fn serve(mut listener: TcpListener, router: Router, config: Config, shutdown: CancellationToken) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT).max_buf_size(BUFFER);
    let refusing = super::refusing_router(&config);
    let mut served = Connections::new(affordable_connections(config.max_connections));
    let refused = Arc::new(Semaphore::new(BEING_REFUSED));
    let connections = GracefulShutdown::new();
    let mut accept = async || {
        let (stream, _) = Listener::accept(&mut listener).await;
        let _ = stream.set_nodelay(true);
        // Otherwise megabytes must drain before we may write again, and a slow reader would pass for a stalled one.
        #[cfg(target_os = "linux")]
        let _ = socket2::SockRef::from(&stream).set_tcp_notsent_lowat(128 << 10);
        let mut stream = TimeoutStream::new(stream);
        stream.set_write_timeout(Some(config.client_timeout));
        let stream = TokioIo::new(Box::pin(stream));
        if let Some(place) = served.add() {
            let (router, evicted) = (TowerToHyperService::new(router.clone()), place.evicted.clone());
            let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
                request.extensions_mut().insert(place.clone());
                router.call(request)
            });
            tokio::spawn(evicted.run_until_cancelled_owned(connections.watch(http.serve_connection(stream, service))));
        } else {
            let place = refused.clone().acquire_owned().await;
            let connection = http.serve_connection(stream, TowerToHyperService::new(refusing.clone()));
            tokio::spawn(async move { (tokio::time::timeout(TIME_TO_REFUSE, connection).await, drop(place)) });
        }
    };
    while shutdown.run_until_cancelled(accept()).await.is_some() {}
    drop(listener);
    let _ = tokio::time::timeout(config.shutdown_grace, connections.shutdown()).await;
}

/// Each connection may need a socket and a file. Running out of descriptors would cut off the database as well.
fn affordable_connections(wanted: usize) -> usize {
    let needed = (2 * wanted + OTHER_FILES) as u64;
    let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) else { return wanted };
    let raised = needed.clamp(soft, hard);
    let limit = setrlimit(Resource::RLIMIT_NOFILE, raised, hard).map_or(soft, |()| raised);
    if limit >= needed {
        return wanted;
    }
    let affordable = ((limit as usize).saturating_sub(OTHER_FILES) / 2).max(16);
    tracing::warn!(limit, affordable, "the limit on open files allows fewer connections than max_connections");
    affordable
}
