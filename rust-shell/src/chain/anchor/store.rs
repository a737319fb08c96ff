//! Where anchors are kept. An error here always means that the store could not be asked.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bytes::Bytes;
use object_store::local::LocalFileSystem;
use object_store::{Error, ObjectStore, ObjectStoreExt, PutMode};

use crate::failure::Unreachable;

const TIMEOUT: Duration = Duration::from_secs(10);
/// Several times the anchor of a family with the most shards.
const LARGEST_ANCHOR: u64 = 64 * 1024;

pub struct AnchorStore {
    folder: PathBuf,
}

pub struct Object {
    /// Empty for an object that is too large to be an anchor.
    pub bytes: Bytes,
    pub version: Option<String>,
}

pub enum Put {
    Written { version: Option<String> },
    Occupied,
}

impl AnchorStore {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned() }
    }

    /// The assurance tier. Whoever can write to a folder can also empty it.
    pub fn assurance(&self) -> &'static str {
        "file_system"
    }

    pub async fn get(&self, path: &str) -> Result<Option<Object>, Unreachable> {
        in_time(async {
            let found = match self.open()?.get(&path.into()).await {
                Err(Error::NotFound { .. }) => return Ok(None),
                other => other?,
            };
            let version = found.meta.version.clone();
            let bytes = if found.meta.size <= LARGEST_ANCHOR { found.bytes().await? } else { Bytes::new() };
            Ok(Some(Object { bytes, version }))
        })
        .await
    }

    /// Creates the object if it is absent. Finding the same bytes there is success.
    pub async fn create(&self, path: &str, jws: &str) -> Result<Put, Unreachable> {
        let created = in_time(async {
            match self.open()?.put_opts(&path.into(), jws.to_owned().into(), PutMode::Create.into()).await {
                Err(Error::AlreadyExists { .. }) => Ok(None),
                other => other.map(Some),
            }
        });
        if let Some(created) = created.await? {
            return Ok(Put::Written { version: created.version });
        }
        Ok(match self.get(path).await? {
            Some(found) if found.bytes == jws => Put::Written { version: found.version },
            _ => Put::Occupied,
        })
    }

    /// Opened for each call, so that a folder that has gone is an outage, and not an empty store.
    fn open(&self) -> object_store::Result<LocalFileSystem> {
        Ok(LocalFileSystem::new_with_prefix(&self.folder)?.with_fsync(true))
    }
}

async fn in_time<T>(call: impl Future<Output = object_store::Result<T>>) -> Result<T, Unreachable> {
    match tokio::time::timeout(TIMEOUT, call).await {
        Ok(result) => result.map_err(|error| Unreachable(format!("cannot reach the anchor store: {error}"))),
        Err(_) => Err(Unreachable("the anchor store gave no answer".into())),
    }
}
