//! The scan worker: claim, one read through clamd and the unpacker, settle.

mod contents;
mod fitness;
pub mod housekeeping;
mod inspection;
mod pass;
pub mod prover;
mod settler;
mod source;
pub mod unpackers;
pub mod worker;

use std::sync::Arc;

use sqlx::PgPool;
use tokio::sync::{Notify, broadcast};
use uuid::Uuid;

use self::unpackers::Unpackers;
use crate::config::Config;
use crate::store::Store;

/// What the parts of one scanner share.
pub struct Scanner {
    pub name: String,
    pub config: Config,
    pub db: PgPool,
    pub store: Store,
    pub unpackers: Unpackers,
    pub bells: Arc<Bells>,
}

/// Shortcuts between the API and a scanner in the same process. Both also poll, for the sake of other processes.
pub struct Bells {
    pub queued: Notify,
    pub settled: broadcast::Sender<Arc<[Uuid]>>,
}

impl Default for Bells {
    fn default() -> Self {
        Self { queued: Notify::new(), settled: broadcast::Sender::new(1024) }
    }
}
