//! Removes an object for good. In a bucket with versions, a plain delete only hides it behind a delete marker.
//!
//! Each request deletes one thing, because some stores refuse the bulk delete.

use chrono::{DateTime, Utc};

use super::list::time;
use super::{Bucket, Failure, real_version, send};

/// Removal lists and deletes until a listing is empty, which is normally the second or third.
const LISTINGS: usize = 4;

impl Bucket {
    /// Succeeds only if no version, delete marker or unfinished upload of `key` is left.
    pub async fn remove(&self, key: &str) -> Result<(), Failure> {
        // Uploads go first, so that none can be completed after the versions were listed.
        let aborted = self.abort_uploads(key, |found, _| found == key).await;
        self.remove_versions(key).await.and(aborted)
    }

    async fn remove_versions(&self, key: &str) -> Result<(), Failure> {
        for round in 0..LISTINGS {
            let mut entries = match self.versions_in(key).await {
                Err(cause) if cause.is_denied() || cause.is_unsupported() => {
                    return self.remove_unlisted(key, cause).await;
                }
                other => other?.entries,
            };
            entries.retain(|entry| entry.path == key);
            match &entries[..] {
                [] => return Ok(()),
                // Without versions, the right to delete one is not needed.
                [only] if round == 0 && only.version.is_none() && !only.is_delete_marker => {
                    if !self.delete(key, None).await? {
                        return Ok(());
                    }
                }
                // Markers come last, so that a version which cannot be deleted stays hidden.
                _ => {
                    for entry in &entries {
                        self.delete(key, Some(entry.version.as_deref().unwrap_or("null"))).await?;
                    }
                }
            }
        }
        Err(Failure::new("it still lists versions that it said it had deleted"))
    }

    /// A plain delete is enough only if nothing shows that the bucket keeps versions.
    async fn remove_unlisted(&self, key: &str, cause: Failure) -> Result<(), Failure> {
        let has_versions = match self.head(key).await {
            Ok(found) => self.delete(key, None).await? || real_version(found.version_id).is_some(),
            Err(failure) if failure.is_absent() => failure.at_delete_marker,
            Err(failure) => return Err(failure),
        };
        if has_versions { Err(cause) } else { Ok(()) }
    }

    /// One request. Says whether it made or took a delete marker.
    pub async fn delete(&self, key: &str, version: Option<&str>) -> Result<bool, Failure> {
        let request = self.client().await.delete_object().bucket(self.name()).key(self.full_key(key));
        match send(request.set_version_id(version.map(str::to_owned)).send()).await {
            Ok(deleted) => Ok(deleted.delete_marker == Some(true)),
            Err(failure) if failure.is_absent() => Ok(false),
            Err(failure) if version.is_some() => Err(failure.doing("delete a version", "s3:DeleteObjectVersion")),
            Err(failure) => Err(failure.doing("delete", "s3:DeleteObject")),
        }
    }

    /// Aborts the unfinished uploads under `prefix` that `is_due` picks by their key and their start.
    pub async fn abort_uploads(
        &self,
        prefix: &str,
        is_due: impl Fn(&str, DateTime<Utc>) -> bool,
    ) -> Result<(), Failure> {
        let mut request =
            self.client().await.list_multipart_uploads().bucket(self.name()).prefix(self.full_key(prefix));
        loop {
            let page = match send(request.clone().send()).await {
                Err(failure) if failure.is_unsupported() || failure.is_absent() => return Ok(()),
                other => other.map_err(|it| it.doing("list unfinished uploads", "s3:ListBucketMultipartUploads"))?,
            };
            for upload in page.uploads() {
                let key = self.relative(upload.key().unwrap_or_default());
                if let Some(id) = upload.upload_id().filter(|_| is_due(&key, time(upload.initiated))) {
                    self.abort(&key, id).await?;
                }
            }
            if page.is_truncated != Some(true) || page.next_key_marker.is_none() {
                return Ok(());
            }
            request = request.set_key_marker(page.next_key_marker).set_upload_id_marker(page.next_upload_id_marker);
        }
    }

    pub(super) async fn abort(&self, key: &str, id: &str) -> Result<(), Failure> {
        let request = self.client().await.abort_multipart_upload().bucket(self.name()).key(self.full_key(key));
        match send(request.upload_id(id).send()).await {
            Err(failure) if !failure.is_absent() => Err(failure.doing("abort an upload", "s3:AbortMultipartUpload")),
            _ => Ok(()),
        }
    }
}
