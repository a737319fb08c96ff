//! Tells waiting requests when their tenant has new events. One of them polls for all.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep_until};

use crate::db::Db;
use crate::db::quarantine::events::{self, FeedChanges};

const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
/// An event makes all of its tenant's waiting requests read again. This keeps that to 500 reads a second.
const PAUSE_PER_WAITER: Duration = Duration::from_millis(2);

/// One for each family that someone has waited on.
#[derive(Clone, Default)]
pub struct Watchers(Arc<std::sync::Mutex<HashMap<Option<String>, FeedWatcher>>>);

#[derive(Clone, Default)]
struct FeedWatcher {
    changes: watch::Sender<Changes>,
    poller: Arc<Mutex<Poller>>,
}

/// `version` rises with each poll that finds events. The others are its value when there were last events for all
/// tenants, and for one.
#[derive(Default)]
struct Changes {
    version: u64,
    for_everyone: u64,
    for_tenant: HashMap<String, u64>,
}

#[derive(Default)]
struct Poller {
    place: Option<Value>,
    next_poll: Option<Instant>,
}

impl Watchers {
    pub fn version(&self, family: Option<&str>) -> u64 {
        let watchers = self.0.lock().expect("never poisoned");
        watchers.get(&family.map(str::to_owned)).map_or(0, |watcher| watcher.changes.borrow().version)
    }

    pub async fn changes_for(
        &self,
        family: Option<&str>,
        tenant: &str,
        after_version: u64,
        db: &Db,
    ) -> sqlx::Result<()> {
        let watcher = self.0.lock().expect("never poisoned").entry(family.map(str::to_owned)).or_default().clone();
        let mut changes = watcher.changes.subscribe();
        let concerns_us =
            |changes: &Changes| *changes.for_tenant.get(tenant).unwrap_or(&changes.for_everyone) > after_version;
        tokio::select! {
            biased;
            Ok(_) = changes.wait_for(concerns_us) => Ok(()),
            Err(error) = watcher.poll(family, db) => Err(error),
        }
    }
}

impl FeedWatcher {
    async fn poll(&self, family: Option<&str>, db: &Db) -> sqlx::Result<Infallible> {
        let mut poller = self.poller.lock().await;
        loop {
            sleep_until(poller.next_poll.unwrap_or_else(Instant::now)).await;
            let pause = SHORTEST_PAUSE.max(PAUSE_PER_WAITER * self.changes.receiver_count() as u32);
            poller.next_poll = Some(Instant::now() + pause);
            let FeedChanges { place, tenants } = events::feed_changes(db, poller.place.as_ref(), family).await?;
            poller.place = Some(place);
            self.changes.send_if_modified(|changes| changes.add(tenants));
        }
    }
}

impl Changes {
    /// None stands for everyone. Says whether there was anything.
    fn add(&mut self, tenants: Option<Vec<String>>) -> bool {
        let version = self.version + 1;
        match tenants {
            None => (self.for_everyone, self.for_tenant) = (version, HashMap::new()),
            Some(tenants) if tenants.is_empty() => return false,
            Some(tenants) => self.for_tenant.extend(tenants.into_iter().map(|tenant| (tenant, version))),
        }
        self.version = version;
        true
    }
}
