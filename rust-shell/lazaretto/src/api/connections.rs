//! The open connections. One in use counts against its caller's share, and one that is not gives way to a new one.

use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::budget::{Budget, Holders, Reserved};
use super::{LONGEST_QUEUING, Problem};

/// Time for a new connection to send its request, before it may have to give way.
const GRACE: Duration = Duration::from_secs(1);

pub struct Connections {
    open: Vec<Weak<Connection>>,
    limit: usize,
    shares: Budget,
}

pub struct Connection {
    shares: Budget,
    opened: Instant,
    /// None while it serves a caller whom we know.
    unused_since: Mutex<Option<Instant>>,
    pub evicted: CancellationToken,
}

pub struct InUse {
    connection: Arc<Connection>,
    _share: Reserved,
}

impl Connections {
    pub fn new(limit: usize) -> Self {
        Self { open: Vec::new(), limit, shares: Budget::new(limit as u64, LONGEST_QUEUING) }
    }

    /// None if there is no place, and none can be made.
    pub fn add(&mut self) -> Option<Arc<Connection>> {
        if self.open.len() >= self.limit {
            self.open.retain(|connection| connection.strong_count() > 0);
        }
        if self.open.len() >= self.limit {
            let unused = self.open.iter().enumerate().filter_map(|(index, connection)| {
                let connection = connection.upgrade().filter(|connection| connection.opened.elapsed() >= GRACE)?;
                let since = *connection.unused_since.lock().expect("never poisoned");
                Some((since?, index))
            });
            let (_, longest_unused) = unused.min()?;
            if let Some(connection) = self.open.swap_remove(longest_unused).upgrade() {
                connection.evicted.cancel();
            }
        }
        let connection = Arc::new(Connection {
            shares: self.shares.clone(),
            opened: Instant::now(),
            unused_since: Mutex::new(Some(Instant::now())),
            evicted: CancellationToken::new(),
        });
        self.open.push(Arc::downgrade(&connection));
        Some(connection)
    }
}

impl Connection {
    pub async fn use_for(self: &Arc<Self>, holders: &Holders) -> Result<InUse, Problem> {
        let _share = self.shares.reserve(holders, 1).await?;
        *self.unused_since.lock().expect("never poisoned") = None;
        Ok(InUse { connection: self.clone(), _share })
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        *self.connection.unused_since.lock().expect("never poisoned") = Some(Instant::now());
    }
}
