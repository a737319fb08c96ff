//! The object store that holds the files' bytes.

mod folder;
mod marker;
mod read;
mod sink;
pub mod verified;
mod write;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::{DateTime, TimeDelta, Utc};
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use lazaretto_anchors::{Location, is_plain_key, s3};

pub use self::marker::Marking;
pub use self::read::Blocks;
pub use self::sink::{PIECE, Sink};
pub use self::write::Writer;
use crate::db::Db;

/// The unit of verification. The constraint on `block_digests` counts in the same size.
pub const BLOCK: u64 = 1 << 20;
const FILES: &str = "files/";
/// No write in progress is that old.
const ABANDONED_AFTER: TimeDelta = TimeDelta::days(1);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the object is missing")]
    Missing,
    #[error("the object differs from what was scanned")]
    Altered,
    #[error("the store is unreachable: {0}")]
    Unreachable(String),
}

/// A key under which the store holds something.
pub struct Listed {
    pub key: String,
    pub stored_at: DateTime<Utc>,
    /// A plain read finds nothing, but older versions or a delete marker are left.
    pub is_hidden: bool,
}

#[derive(Clone)]
pub struct Store {
    backend: Backend,
    marker: Arc<marker::Marker>,
}

#[derive(Clone)]
enum Backend {
    Folder(PathBuf),
    Bucket(s3::Bucket),
}

impl Store {
    pub fn open(location: &Location, db: Db, marking: Marking) -> Self {
        let backend = match location {
            Location::Folder(root) => Backend::Folder(root.clone()),
            Location::Bucket(bucket) => Backend::Bucket(s3::Bucket::new(bucket)),
        };
        Self { backend, marker: Arc::new(marker::Marker::new(db, marking)) }
    }

    /// Succeeds once nothing of the object can be read back, as a version or as an unfinished write.
    pub async fn remove(&self, key: &str) -> Result<(), Error> {
        let stays = |cause: &dyn std::fmt::Display| {
            metrics::counter!("lazaretto_failed_removals_total").increment(1);
            unreachable(format!("{key} was not removed: {cause}"))
        };
        match &self.backend {
            Backend::Folder(root) => {
                let place = place(root, key)?;
                blocking(move || folder::remove(&place)).await.map_err(|error| stays(&error))
            }
            Backend::Bucket(bucket) => bucket.remove(key).await.map_err(|failure| stays(&failure)),
        }
    }

    pub async fn size(&self, key: &str) -> Result<u64, Error> {
        match self.size_if_there(key).await? {
            Some(size) => Ok(size),
            None => Err(self.explain_absence(key).await),
        }
    }

    /// Writes and removes a test object. False if Object Lock keeps it.
    pub async fn try_writing(&self) -> Result<bool, Error> {
        let key = format!("write-test-{}", uuid::Uuid::new_v4());
        self.put(&key, "test".into(), true).await?;
        let Backend::Bucket(bucket) = &self.backend else { return self.remove(&key).await.map(|()| true) };
        match bucket.remove(&key).await {
            Err(failure) if failure.is_locked() => Ok(false),
            other => other.map(|()| true).map_err(unreachable),
        }
    }

    /// Each key once. In a folder this blocks, so it is for commands and not for a server.
    pub async fn list(&self) -> Result<BoxStream<'_, Result<Listed, Error>>, Error> {
        let bucket = match &self.backend {
            Backend::Folder(root) => return Ok(stream::iter(folder::list(root.clone())).map_err(unreachable).boxed()),
            Backend::Bucket(bucket) => bucket,
        };
        let listed = match bucket.versions_in(FILES).await {
            Ok(_) => (bucket.newest(FILES))
                .map_ok(|it| Listed {
                    key: it.path,
                    stored_at: it.stored_at,
                    is_hidden: it.is_delete_marker || !it.is_latest,
                })
                .boxed(),
            Err(failure) if failure.is_unsupported() => (bucket.objects(FILES))
                .map_ok(|it| Listed { key: it.path, stored_at: it.stored_at, is_hidden: false })
                .boxed(),
            Err(failure) => return Err(unreachable(failure)),
        };
        // Consoles and copying tools make an empty object for each folder.
        Ok(listed.try_filter(|it| std::future::ready(!it.key.ends_with('/'))).map_err(unreachable).boxed())
    }

    /// Clears the writes that a killed process left unfinished. No upload was ever acknowledged for these bytes, so
    /// unlike an object without a row they are nobody's.
    pub async fn remove_unfinished_writes(&self) -> Result<(), Error> {
        let before = Utc::now() - ABANDONED_AFTER;
        match self.backend.clone() {
            Backend::Folder(root) => blocking(move || folder::remove_drafts(&root, before)).await.map_err(unreachable),
            Backend::Bucket(bucket) => {
                bucket.abort_uploads(FILES, |_, begun| begun < before).await.map_err(unreachable)
            }
        }
    }

    /// Writes a small object. Unless it may `replace`, one that is there already stays, in a store that can tell.
    async fn put(&self, key: &str, text: String, replace: bool) -> Result<(), Error> {
        match &self.backend {
            Backend::Folder(root) => {
                let place = place(root, key)?;
                let write = move || {
                    let mut draft = folder::Draft::new(place)?;
                    draft.write(text.as_bytes())?;
                    draft.publish(replace)
                };
                blocking(write).await.map_err(unreachable)
            }
            Backend::Bucket(bucket) => match bucket.put(key, text.clone().into(), replace).await {
                // Backblaze B2 refuses create-if-absent.
                Err(failure) if !replace && failure.is_unsupported() => bucket.put(key, text.into(), true).await,
                other => other,
            }
            .map(drop)
            .map_err(unreachable),
        }
    }

    async fn size_if_there(&self, key: &str) -> Result<Option<u64>, Error> {
        match &self.backend {
            Backend::Folder(root) => {
                let place = place(root, key)?;
                if_there(blocking(move || folder::size(&place)).await)
            }
            Backend::Bucket(bucket) => if_there(bucket.size(key).await),
        }
    }

    /// An object counts as missing only from a store that is known to be ours, before a second look and after it: a
    /// volume may have come back since the first.
    async fn explain_absence(&self, key: &str) -> Error {
        let look_again = async {
            self.check().await?;
            match self.size_if_there(key).await {
                Ok(None) => self.check().await,
                _ => Err(unreachable("it was away for a moment")),
            }
        };
        look_again.await.err().unwrap_or(Error::Missing)
    }
}

fn place(root: &Path, key: &str) -> Result<PathBuf, Error> {
    is_plain_key(key).then(|| root.join(key)).ok_or_else(|| unreachable(format!("{key:?} is no key of ours")))
}

fn if_there<T>(result: Result<T, impl Into<io::Error>>) -> Result<Option<T>, Error> {
    match result.map_err(Into::into) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some).map_err(unreachable),
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> io::Result<T> + Send + 'static) -> io::Result<T> {
    tokio::task::spawn_blocking(work).await?
}

fn unreachable(error: impl std::fmt::Display) -> Error {
    Error::Unreachable(error.to_string())
}
