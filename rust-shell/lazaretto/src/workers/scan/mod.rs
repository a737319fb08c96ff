//! The scan worker: claim, one read through clamd and the unpacker, settle.

pub mod clamd_pool;
mod contents;
mod digests;
mod fitness;
pub mod housekeeping;
mod line;
mod pass;
pub mod passwords;
mod settler;
mod source;
pub mod unpackers;
pub mod worker;

use std::sync::Arc;

use tokio::sync::{Notify, broadcast};
use uuid::Uuid;

use self::unpackers::Unpackers;
use crate::config::Config;
use crate::db::Db;
use crate::store::Store;

/// What the parts of one scanner share.
pub struct Scanner {
    pub name: String,
    pub config: Config,
    pub db: Db,
    pub store: Store,
    pub unpackers: Unpackers,
    pub keys: passwords::KeyPair,
    pub wakeups: Arc<Wakeups>,
}

/// Lets the API and a scanner in the same process wake each other. Both also poll, for the sake of other processes.
pub struct Wakeups {
    pub queued: Notify,
    pub settled: broadcast::Sender<Arc<[Uuid]>>,
}

impl Default for Wakeups {
    fn default() -> Self {
        Self { queued: Notify::new(), settled: broadcast::Sender::new(1024) }
    }
}
