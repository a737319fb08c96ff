//! The object store that holds the files' bytes.

pub mod backend;
mod marker;
mod read;
mod sink;
mod staging;
pub mod verified;
mod write;

use std::path::PathBuf;
use std::sync::Arc;

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use object_store::path::Path;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt};
use sqlx::PgPool;

pub use self::marker::Marking;
pub use self::read::Blocks;
pub use self::sink::{PIECE, Sink};
pub use self::write::{Stored, Writer};
use crate::config::Location;

/// The unit of verification. The constraint on `block_digests` counts in the same size.
pub const BLOCK: u64 = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the object is missing")]
    Missing,
    #[error("the object differs from what was scanned")]
    Altered,
    #[error("the store is unreachable: {0}")]
    Unreachable(String),
}

#[derive(Clone)]
pub struct Store {
    objects: Arc<dyn ObjectStore>,
    marker: Arc<marker::Marker>,
    part_bytes: usize,
    folder: Option<PathBuf>,
}

impl Store {
    pub fn open(location: &Location, db: PgPool, marking: Marking) -> anyhow::Result<Self> {
        let (part_bytes, folder) = match location {
            Location::Folder(folder) => (PIECE, Some(folder.clone())),
            Location::Bucket(_) => (5 << 20, None),
        };
        let marker = Arc::new(marker::Marker::new(db, marking));
        Ok(Self { objects: backend::open(location)?, marker, part_bytes, folder })
    }

    /// Succeeds also if the object is gone already.
    pub async fn remove(&self, key: &str) -> Result<(), Error> {
        match self.objects.delete(&path(key)?).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => self.remove_staged(key).await,
            Err(error) => Err(unreachable(error)),
        }
    }

    pub async fn size(&self, key: &str) -> Result<u64, Error> {
        match self.objects.head(&path(key)?).await {
            Ok(meta) => Ok(meta.size),
            Err(error) => Err(self.explain(key, error).await),
        }
    }

    /// Writes and removes an object of no file's.
    pub async fn try_writing(&self) -> Result<(), Error> {
        let key = format!("write-test-{}", uuid::Uuid::new_v4());
        self.objects.put(&path(&key)?, "test".into()).await.map_err(unreachable)?;
        self.remove(&key).await
    }

    pub fn list(&self) -> BoxStream<'static, Result<ObjectMeta, Error>> {
        self.objects.list(Some(&"files".into())).map_err(unreachable).boxed()
    }

    async fn explain(&self, key: &str, error: object_store::Error) -> Error {
        match error {
            object_store::Error::NotFound { .. } => self.explain_absence(key).await,
            other => unreachable(other),
        }
    }

    /// An object counts as missing only from a store that is known to be ours, before a second look and after it: a
    /// volume may have come back since the first.
    async fn explain_absence(&self, key: &str) -> Error {
        let look_again = async {
            self.check().await?;
            match self.objects.head(&path(key)?).await {
                Err(object_store::Error::NotFound { .. }) => self.check().await,
                _ => Err(unreachable("it was away for a moment")),
            }
        };
        look_again.await.err().unwrap_or(Error::Missing)
    }
}

fn path(key: &str) -> Result<Path, Error> {
    Path::parse(key).map_err(unreachable)
}

fn unreachable(error: impl std::fmt::Display) -> Error {
    Error::Unreachable(error.to_string())
}
