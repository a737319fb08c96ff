//! Lists objects, and their versions.

use aws_sdk_s3::primitives::DateTime as SdkTime;
use aws_sdk_s3::types::EncodingType;
use chrono::{DateTime, Utc};
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use itertools::Itertools;

use super::{Bucket, Failure, real_version, send};

/// One version of an object.
#[derive(Clone)]
pub struct Entry {
    pub path: String,
    /// None in a store that keeps no versions.
    pub version: Option<String>,
    pub is_delete_marker: bool,
    pub is_latest: bool,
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
    pub(crate) path: String,
    pub(crate) version: Option<String>,
}

/// An object as a plain read finds it.
pub struct Object {
    pub path: String,
    pub size: u64,
    pub stored_at: DateTime<Utc>,
}

impl Bucket {
    /// Some of the versions and delete markers whose keys start with `prefix`.
    pub async fn versions(&self, prefix: &str, after: Option<Cursor>, shallow: bool) -> Result<Page, Failure> {
        let request = self.client().await.list_object_versions().bucket(self.name()).prefix(self.full_key(prefix));
        let (key, version) = after.map(|after| (after.path, after.version)).unzip();
        let request = request.set_key_marker(key).set_version_id_marker(version.flatten());
        // Unencoded, one planted key with a control character would make every listing unreadable.
        let request = request.encoding_type(EncodingType::Url).set_delimiter(shallow.then(|| "/".into()));
        let listing = send(request.send()).await.map_err(|it| it.doing("list versions", "s3:ListBucketVersions"))?;

        let path = |key| self.relative(&decode(key, listing.encoding_type()));
        let entry = |key, id: &Option<String>, is_latest, stored_at, is_delete_marker| Entry {
            path: path(key),
            version: real_version(id.clone()),
            is_delete_marker,
            is_latest: is_latest == Some(true),
            stored_at: time(stored_at),
        };
        // Reversed, because a key's versions come newest first and their times may be equal.
        let objects = listing.versions().iter().rev();
        let objects = objects.map(|it| entry(it.key(), &it.version_id, it.is_latest, it.last_modified, false));
        let markers = listing.delete_markers().iter();
        let markers = markers.map(|it| entry(it.key(), &it.version_id, it.is_latest, it.last_modified, true));
        Ok(Page {
            entries: objects.chain(markers).collect(),
            folders: listing.common_prefixes().iter().map(|folder| path(folder.prefix())).collect(),
            next: listing.next_key_marker().filter(|_| listing.is_truncated == Some(true)).map(|key| Cursor {
                path: decode(Some(key), listing.encoding_type()),
                version: listing.next_version_id_marker.clone().filter(|id| !id.is_empty()),
            }),
        })
    }

    /// All that starts with `prefix` and has no further slash.
    pub async fn versions_in(&self, prefix: &str) -> Result<Page, Failure> {
        let mut all = self.versions(prefix, None, true).await?;
        while all.next.is_some() {
            let page = self.versions(prefix, all.next, true).await?;
            all.entries.extend(page.entries);
            all.folders.extend(page.folders);
            all.next = page.next;
        }
        Ok(all)
    }

    /// The newest entry of each key that has any.
    pub fn newest<'b>(&'b self, prefix: &'b str) -> BoxStream<'b, Result<Entry, Failure>> {
        let pages = stream::try_unfold(Some((None, None)), move |state| async move {
            let Some((after, given_last)): Option<(_, Option<String>)> = state else { return Ok(None) };
            let Page { mut entries, next, .. } = self.versions(prefix, after, false).await?;
            entries.sort_by(|a, b| (&a.path, b.is_latest, b.stored_at).cmp(&(&b.path, a.is_latest, a.stored_at)));
            let last = entries.last().map(|entry| entry.path.clone());
            // A key's older versions may run on from the page before.
            entries.retain(|entry| Some(&entry.path) != given_last.as_ref());
            let newest = entries.into_iter().dedup_by(|a, b| a.path == b.path).map(Ok).collect_vec();
            Ok::<_, Failure>(Some((stream::iter(newest), next.map(|next| (Some(next), last.or(given_last))))))
        });
        pages.try_flatten().boxed()
    }

    pub fn objects<'b>(&'b self, prefix: &'b str) -> BoxStream<'b, Result<Object, Failure>> {
        let pages = stream::try_unfold(Some(None), move |token| async move {
            let Some(token) = token else { return Ok(None) };
            let request = self.client().await.list_objects_v2().bucket(self.name()).prefix(self.full_key(prefix));
            let listing = send(request.encoding_type(EncodingType::Url).set_continuation_token(token).send()).await?;
            let objects = listing.contents().iter().map(|found| Object {
                path: self.relative(&decode(found.key(), listing.encoding_type())),
                size: found.size.unwrap_or(0) as u64,
                stored_at: time(found.last_modified),
            });
            let objects = stream::iter(objects.map(Ok).collect_vec());
            let next = listing.next_continuation_token.filter(|token| !token.is_empty());
            Ok::<_, Failure>(Some((objects, next.map(Some))))
        });
        pages.try_flatten().boxed()
    }

    /// PostgreSQL can hold no NUL.
    pub(super) fn relative(&self, full_key: &str) -> String {
        full_key.strip_prefix(&self.0.prefix).unwrap_or(full_key).replace('\0', "\u{fffd}")
    }
}

fn decode(key: Option<&str>, encoding: Option<&EncodingType>) -> String {
    let key = key.unwrap_or_default();
    match encoding {
        Some(_) => percent_encoding::percent_decode_str(&key.replace('+', " ")).decode_utf8_lossy().into_owned(),
        None => key.to_owned(),
    }
}

pub(super) fn time(time: Option<SdkTime>) -> DateTime<Utc> {
    time.and_then(|time| DateTime::from_timestamp(time.secs(), time.subsec_nanos())).unwrap_or_default()
}
