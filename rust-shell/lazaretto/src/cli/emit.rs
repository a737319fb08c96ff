//! `lazaretto emit`: the one process that has the signing key.

use std::net::SocketAddr;

use anyhow::Result;

use super::Global;
use crate::api::{self, Health};
use crate::workers::emitter::Emitter;
use crate::{db, serve, telemetry};

/// It does not take the setting `listen`, which a server on the same host may be using.
pub(super) async fn run(listen: Option<SocketAddr>, global: &Global) -> Result<()> {
    let config = global.config()?;
    telemetry::start(&config);
    let shutdown = serve::become_daemon()?;
    let db = db::pool(&config, "emitter").await?;
    let emitter = Emitter::start(db.clone(), &config.chain).await?;
    if let Some(address) = listen {
        let listener = serve::listen(address).await?;
        let health = Health { databases: vec![db], files: None, shutdown: shutdown.clone() };
        telemetry::announce("emitter");
        tokio::spawn(telemetry::watch::databases(health.databases.clone(), shutdown.clone()));
        tokio::spawn(api::serve(
            listener,
            api::router(&config, None, axum::Router::new(), health),
            config.clone(),
            shutdown.clone(),
        ));
    }
    tracing::info!(version = crate::VERSION, "emitting anchors");
    emitter.run(shutdown).await;
    Ok(())
}
