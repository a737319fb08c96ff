//! Where anchors are kept. An error here always means that the store could not be asked.
//!
//! Object Lock protects versions and not keys, so every read starts from a listing of versions. A delete marker or a
//! newer version then hides nothing.

use std::fmt::Display;
use std::time::Duration;

use uuid::Uuid;

use super::folder::Folder;
use crate::s3::Bucket;
pub use crate::s3::{Cursor, Entry, Page, Put};
use crate::{Location, Unreachable, is_plain_key};

const TIMEOUT: Duration = Duration::from_secs(10);
/// Room for a purge boundary in each of several thousand shards.
const LARGEST_ANCHOR: u64 = 1024 * 1024;

pub enum AnchorStore {
    Folder(Folder),
    Bucket(Bucket),
}

impl AnchorStore {
    pub fn new(location: &Location) -> Self {
        match location {
            Location::Folder(folder) => Self::Folder(Folder(folder.clone())),
            Location::Bucket(bucket) => Self::Bucket(Bucket::new(bucket)),
        }
    }

    /// Some of what lies below a folder, at any depth.
    pub async fn page(&self, folder: &str, after: Option<Cursor>) -> Result<Page, Unreachable> {
        match self {
            Self::Folder(store) => in_time(store.below(folder, after)).await,
            Self::Bucket(store) => in_time(store.versions(folder, after, false)).await,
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
            Self::Bucket(store) => in_time(store.versions_in(folder)).await,
        }
    }

    /// Oldest first.
    pub async fn versions(&self, path: &str) -> Result<Vec<Entry>, Unreachable> {
        let mut entries = match self {
            Self::Folder(store) => in_time(store.entry(path)).await?,
            Self::Bucket(store) => in_time(store.versions_in(path)).await?.entries,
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
        if entry.is_delete_marker || !is_plain_key(&entry.path) {
            return Ok(None);
        }
        let bytes = match self {
            Self::Folder(store) => in_time(store.read(entry.path.clone(), LARGEST_ANCHOR)).await?,
            Self::Bucket(store) => {
                let read = async {
                    match store.get(&entry.path, Some(entry.version.as_deref().unwrap_or("null")), 0..u64::MAX).await {
                        Ok(found) if found.size <= LARGEST_ANCHOR => found.whole().await.map(Some),
                        Err(failure) if !failure.is_absent() => Err(failure),
                        _ => Ok(None),
                    }
                };
                in_time(read).await?
            }
        };
        Ok(bytes.and_then(|bytes| String::from_utf8(bytes).ok()))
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
        match in_time(self.put(path, jws, false)).await? {
            Put::Occupied => {
                self.find(path, jws).await?.ok_or_else(|| Unreachable(format!("another write of {path} is under way")))
            }
            written => Ok(written),
        }
    }

    pub(super) async fn put(&self, path: &str, text: &str, replace: bool) -> anyhow::Result<Put> {
        anyhow::ensure!(is_plain_key(path), "{path:?} is no place for an anchor");
        Ok(match self {
            Self::Folder(store) => match store.write(path.to_owned(), text.to_owned(), replace).await? {
                true => Put::Written { version: None },
                false => Put::Occupied,
            },
            Self::Bucket(store) => store.put(path, text.to_owned().into(), replace).await?,
        })
    }
}

pub(super) async fn in_time<T, E: Display>(call: impl Future<Output = Result<T, E>>) -> Result<T, Unreachable> {
    match tokio::time::timeout(TIMEOUT, call).await {
        Ok(result) => result.map_err(|error| Unreachable(format!("cannot reach the anchor store: {error}"))),
        Err(_) => Err(Unreachable("the anchor store gave no answer".into())),
    }
}
