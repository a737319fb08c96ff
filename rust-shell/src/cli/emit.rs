//! `lazaretto emit`: the one process that has the signing key.

use anyhow::Result;

use super::Global;
use crate::chain::emitter::Emitter;
use crate::{db, serve, telemetry};

pub(super) async fn run(global: &Global) -> Result<()> {
    let config = global.config()?;
    telemetry::start(&config);
    let shutdown = serve::become_daemon()?;
    let emitter = Emitter::start(db::pool(&config, "emitter").await?, &config.chain).await?;
    tracing::info!(version = crate::VERSION, "emitting anchors");
    emitter.run(shutdown).await;
    Ok(())
}
