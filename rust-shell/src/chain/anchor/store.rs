//! Where anchors are kept. An error here always means that the store could not be asked.
//!
//! Object Lock protects versions and not keys, so every read starts from a listing of versions. A delete marker or a
//! newer version then hides nothing.

use std::time::Duration;

use chrono::{DateTime, Utc};
use object_store::{Error, GetOptions, ObjectStore, PutMode};
use uuid::Uuid;

use super::bucket::Bucket;
use super::folder::Folder;
use crate::config::Location;
use crate::failure::Unreachable;

const TIMEOUT: Duration = Duration::from_secs(10);
/// Room for a purge boundary in each of several thousand shards.
const LARGEST_ANCHOR: u64 = 1024 * 1024;

pub enum AnchorStore {
    Folder(Folder),
    Bucket(Bucket),
}

/// One version of an object.
#[derive(Clone)]
pub struct Entry {
    pub path: String,
    /// None in a store that keeps no versions.
    pub version: Option<String>,
    pub is_delete_marker: bool,
    pub stored_at: DateTime<Utc>,
}

#[derive(Default)]
pub struct Page {
    pub entries: Vec<Entry>,
    /// Whole paths, each with its final slash.
    pub folders: Vec<String>,
    pub next: Option<Cursor>,
}

#[derive(Clone)]
pub struct Cursor {
    pub(super) path: String,
    pub(super) version: Option<String>,
}

pub enum Put {
    Written { version: Option<String> },
    Occupied,
}

impl AnchorStore {
    pub fn new(location: &Location) -> anyhow::Result<Self> {
        Ok(match location {
            Location::Folder(folder) => Self::Folder(Folder(folder.clone())),
            Location::Bucket(bucket) => Self::Bucket(Bucket::new(bucket)?),
        })
    }

    /// Some of what lies below a folder, at any depth.
    pub async fn page(&self, folder: &str, after: Option<Cursor>) -> Result<Page, Unreachable> {
        match self {
            Self::Folder(store) => in_time(store.below(folder, after)).await,
            Self::Bucket(store) => in_time(store.list(folder, after, false)).await,
        }
    }

    /// All that lies below a folder, oldest first.
    pub async fn all(&self, folder: &str) -> Result<Vec<Entry>, Unreachable> {
        let mut page = self.page(folder, None).await?;
        let mut entries = page.entries;
        while page.next.is_some() {
            page = self.page(folder, page.next).await?;
            entries.extend(page.entries);
        }
        entries.sort_by_key(|entry| entry.stored_at);
        Ok(entries)
    }

    /// What lies directly in a folder.
    pub async fn children(&self, folder: &str) -> Result<Page, Unreachable> {
        match self {
            Self::Folder(store) => in_time(store.children(folder)).await,
            Self::Bucket(store) => in_time(store.list_shallow(folder)).await,
        }
    }

    /// Oldest first.
    pub async fn versions(&self, path: &str) -> Result<Vec<Entry>, Unreachable> {
        let mut entries = match self {
            Self::Folder(store) => in_time(store.entry(path)).await?,
            Self::Bucket(store) => in_time(store.list_shallow(path)).await?.entries,
        };
        entries.retain(|entry| entry.path == path);
        entries.sort_by_key(|entry| entry.stored_at);
        Ok(entries)
    }

    /// What is in the place of one anchor, under any recovery token.
    pub async fn at_seq(&self, instance: Uuid, family: &str, seq: i64) -> Result<Vec<Entry>, Unreachable> {
        let mut entries = Vec::new();
        for token in self.children(&format!("{instance}/{family}/")).await?.folders {
            entries.extend(self.versions(&format!("{token}{seq:020}")).await?);
        }
        Ok(entries)
    }

    /// None for what cannot be an anchor: a delete marker, or an object that is gone, too large or not text.
    pub async fn read(&self, entry: &Entry) -> Result<Option<String>, Unreachable> {
        let Some(key) = self.key(&entry.path).ok().filter(|_| !entry.is_delete_marker) else { return Ok(None) };
        in_time(async {
            let bytes = match self {
                Self::Folder(store) => store.read(key.into(), LARGEST_ANCHOR).await?,
                Self::Bucket(store) => {
                    let version = Some(entry.version.clone().unwrap_or_else(|| "null".into()));
                    match store.client.get_opts(&key, GetOptions { version, ..GetOptions::default() }).await {
                        Ok(found) if found.meta.size <= LARGEST_ANCHOR => Some(found.bytes().await?.into()),
                        Ok(_) | Err(Error::NotFound { .. }) => None,
                        Err(error) => return Err(error.into()),
                    }
                }
            };
            Ok(bytes.and_then(|bytes| String::from_utf8(bytes).ok()))
        })
        .await
    }

    /// What a path holds, if anything: `Written` if any version has these bytes.
    pub async fn find(&self, path: &str, jws: &str) -> Result<Option<Put>, Unreachable> {
        let versions = self.versions(path).await?;
        for entry in &versions {
            if self.read(entry).await?.as_deref() == Some(jws) {
                return Ok(Some(Put::Written { version: entry.version.clone() }));
            }
        }
        Ok((!versions.is_empty()).then_some(Put::Occupied))
    }

    /// Creates the object if it is absent. Finding the same bytes there is success.
    pub async fn create(&self, path: &str, jws: &str) -> Result<Put, Unreachable> {
        // Create-if-absent alone would write again over a delete marker.
        if let Some(found) = self.find(path, jws).await? {
            return Ok(found);
        }
        let created = in_time(async {
            match self.put(path, jws, PutMode::Create).await {
                Err(Error::AlreadyExists { .. }) => Ok(None),
                other => Ok(Some(other?)),
            }
        });
        match created.await? {
            Some(version) => Ok(Put::Written { version }),
            None => {
                self.find(path, jws).await?.ok_or_else(|| Unreachable(format!("another write of {path} is under way")))
            }
        }
    }

    /// Returns the version.
    pub(super) async fn put(&self, path: &str, text: &str, mode: PutMode) -> object_store::Result<Option<String>> {
        let (key, text) = (self.key(path)?, text.to_owned());
        match self {
            Self::Folder(store) => match store.write(key.into(), text, mode == PutMode::Overwrite).await {
                Ok(true) => Ok(None),
                Ok(false) => Err(Error::AlreadyExists { path: path.to_owned(), source: "it is taken".into() }),
                Err(error) => Err(Error::Generic { store: "folder", source: error.into() }),
            },
            Self::Bucket(store) => {
                let put = store.client.put_opts(&key, text.into(), mode.into()).await?;
                Ok(put.version.filter(|version| version != "null"))
            }
        }
    }

    pub(super) fn key(&self, path: &str) -> object_store::Result<object_store::path::Path> {
        let prefix = match self {
            Self::Folder(_) => "",
            Self::Bucket(store) => &store.prefix,
        };
        Ok(object_store::path::Path::parse(format!("{prefix}{path}"))?)
    }
}

pub(super) async fn in_time<T>(call: impl Future<Output = anyhow::Result<T>>) -> Result<T, Unreachable> {
    match tokio::time::timeout(TIMEOUT, call).await {
        Ok(result) => result.map_err(|error| Unreachable(format!("cannot reach the anchor store: {error}"))),
        Err(_) => Err(Unreachable("the anchor store gave no answer".into())),
    }
}
