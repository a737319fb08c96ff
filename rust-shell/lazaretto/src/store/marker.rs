//! The object that says whose store this is. A wrong bucket or an unmounted volume lacks it.

use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::{Backend, Error, Store, if_there, unreachable};
use crate::db::Db;
use crate::db::quarantine::store as records;

const KEY: &str = "lazaretto-installation";
const TIMEOUT: Duration = Duration::from_secs(5);
const TRUST_FOR: Duration = Duration::from_secs(10);

/// Whether this process may mark the store of an installation that has none yet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marking {
    OnFirstUse,
    Never,
}

pub(super) struct Marker {
    db: Db,
    marking: Marking,
    expected: OnceLock<String>,
    seen_at: Mutex<Option<Instant>>,
}

impl Marker {
    pub(super) fn new(db: Db, marking: Marking) -> Self {
        Self { db, marking, expected: OnceLock::new(), seen_at: Mutex::default() }
    }
}

impl Store {
    /// Reads the marker now.
    pub async fn check(&self) -> Result<(), Error> {
        let outcome = tokio::time::timeout(TIMEOUT, self.compare()).await.unwrap_or(Err(unreachable("no answer")));
        *self.marker.seen_at.lock().expect("never poisoned") = outcome.is_ok().then(Instant::now);
        outcome
    }

    /// A volume can be unmounted under a running process, while a bucket's name stays what it was.
    pub async fn check_unless_recent(&self) -> Result<(), Error> {
        match self.backend {
            Backend::Folder(_) => self.check().await,
            Backend::Bucket(_) => self.check_before_writing().await,
        }
    }

    /// A folder needs no fresh look here, because it gets one after the write.
    pub(super) async fn check_before_writing(&self) -> Result<(), Error> {
        let seen_at = *self.marker.seen_at.lock().expect("never poisoned");
        if seen_at.is_some_and(|time| time.elapsed() < TRUST_FOR) { Ok(()) } else { self.check().await }
    }

    /// Once its volume is unmounted, a write makes the folders anew beneath the mount point, and succeeds.
    pub(super) async fn check_written(&self, key: &str) -> Result<(), Error> {
        let Backend::Folder(folder) = &self.backend else { return Ok(()) };
        let (marker, object) = (folder.join(KEY), folder.join(key));
        let look = move || std::fs::read(marker).ok().filter(|_| object.exists());
        let found = tokio::task::spawn_blocking(look).await.map_err(unreachable)?;
        if found.zip(self.marker.expected.get()).is_some_and(|(found, expected)| names(&found, expected)) {
            return Ok(());
        }
        self.remove(key).await?;
        self.check().await.and(Err(unreachable("its volume went away during a write")))
    }

    async fn compare(&self) -> Result<(), Error> {
        let Marker { db, marking, expected, .. } = &*self.marker;
        if let Some(expected) = expected.get() {
            return self.expect_marker(expected).await;
        }
        let records::Marker { marker, marked } = records::marker(db).await.map_err(unreachable)?;
        if !marked && *marking == Marking::OnFirstUse {
            // It is looked for first, because not every store honours create-if-absent.
            if self.read_marker().await?.is_none() {
                self.put(KEY, format!("{marker}\n"), false).await?;
            }
            self.expect_marker(&marker).await?;
            records::record_marked(db).await.map_err(unreachable)?;
        }
        self.expect_marker(expected.get_or_init(|| marker)).await
    }

    async fn expect_marker(&self, expected: &str) -> Result<(), Error> {
        match self.read_marker().await? {
            Some(found) if names(&found, expected) => Ok(()),
            Some(_) => Err(unreachable(format!("its marker `{KEY}` is another installation's"))),
            None => Err(unreachable(format!("it has no marker `{KEY}`, which should hold {expected}"))),
        }
    }

    async fn read_marker(&self) -> Result<Option<Vec<u8>>, Error> {
        match &self.backend {
            Backend::Folder(root) => if_there(tokio::fs::read(root.join(KEY)).await),
            Backend::Bucket(bucket) => if_there(async { bucket.get(KEY, None, 0..1024).await?.whole().await }.await),
        }
    }
}

fn names(marker: &[u8], installation: &str) -> bool {
    marker.trim_ascii() == installation.as_bytes()
}
