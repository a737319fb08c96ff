//! Anchors on S3: the calls that object_store lacks, sent to URLs that it signs.

use std::time::Duration;

use anyhow::{Result, ensure};
use chrono::{DateTime, Utc};
use object_store::aws::{AmazonS3, Checksum};
use object_store::path::Path;
use object_store::signer::{SignedUrlOptions, Signer};
use reqwest::{Method, StatusCode};
use serde::Deserialize;

use super::store::{Cursor, Entry, Page};
use crate::config;

pub struct Bucket {
    pub(super) client: AmazonS3,
    /// Empty, or with its final slash.
    pub(super) prefix: String,
    http: reqwest::Client,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Listing {
    is_truncated: bool,
    next_key_marker: Option<String>,
    next_version_id_marker: Option<String>,
    #[serde(default)]
    version: Vec<Version>,
    #[serde(default)]
    delete_marker: Vec<Version>,
    #[serde(default)]
    common_prefixes: Vec<CommonPrefix>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Version {
    key: String,
    version_id: String,
    last_modified: DateTime<Utc>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct CommonPrefix {
    prefix: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Lock {
    rule: LockRule,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct LockRule {
    default_retention: Retention,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Retention {
    mode: String,
    #[serde(default)]
    days: u32,
    #[serde(default)]
    years: u32,
}

impl Bucket {
    pub(super) fn new(bucket: &config::Bucket) -> Result<Self> {
        // AWS takes no write into a locked bucket without a checksum.
        let client = crate::store::backend::s3(bucket).with_checksum_algorithm(Checksum::SHA256).build()?;
        let prefix = Path::parse(&bucket.prefix)?.parts().map(|part| format!("{}/", part.as_ref())).collect();
        let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).build()?;
        Ok(Self { client, prefix, http })
    }

    pub(super) async fn list(&self, prefix: &str, after: Option<Cursor>, shallow: bool) -> Result<Page> {
        let prefix = format!("{}{prefix}", self.prefix);
        // Unencoded, one planted key with a control character would make every listing unreadable.
        let mut query = vec![("versions", ""), ("encoding-type", "url"), ("prefix", &prefix)];
        query.extend(shallow.then_some(("delimiter", "/")));
        if let Some(after) = &after {
            query.push(("key-marker", &after.path));
            query.extend(after.version.as_deref().map(|version| ("version-id-marker", version)));
        }
        let (status, body) = self.call(Method::GET, &Path::default(), &query).await?;
        ensure!(status.is_success(), "listing its versions gave {status}");
        let listing: Listing = quick_xml::de::from_str(&body)?;

        let path = |key: &str| {
            let key = decode(key).replace('\0', "\u{fffd}");
            key.strip_prefix(&self.prefix).unwrap_or(&key).to_owned()
        };
        let entry = |found: &Version, is_delete_marker| Entry {
            path: path(&found.key),
            version: Some(found.version_id.clone()).filter(|id| !["null", ""].contains(&id.as_str())),
            is_delete_marker,
            stored_at: found.last_modified,
        };
        // Reversed, because a key's versions come newest first and their times may be equal.
        let objects = listing.version.iter().rev().map(|found| entry(found, false));
        Ok(Page {
            entries: objects.chain(listing.delete_marker.iter().map(|found| entry(found, true))).collect(),
            folders: listing.common_prefixes.iter().map(|folder| path(&folder.prefix)).collect(),
            next: listing.next_key_marker.filter(|_| listing.is_truncated).map(|key| Cursor {
                path: decode(&key),
                version: listing.next_version_id_marker.filter(|id| !id.is_empty()),
            }),
        })
    }

    pub(super) async fn list_shallow(&self, prefix: &str) -> Result<Page> {
        let mut all = self.list(prefix, None, true).await?;
        while all.next.is_some() {
            let page = self.list(prefix, all.next, true).await?;
            all.entries.extend(page.entries);
            all.folders.extend(page.folders);
            all.next = page.next;
        }
        Ok(all)
    }

    /// The default retention, as an interval, if the bucket says that it locks in compliance mode.
    pub(super) async fn lock_retention(&self) -> Result<Option<String>> {
        let (status, body) = self.call(Method::GET, &Path::default(), &[("object-lock", "")]).await?;
        ensure!(!status.is_server_error() || status == StatusCode::NOT_IMPLEMENTED, "reading its lock gave {status}");
        let retention = quick_xml::de::from_str::<Lock>(&body).ok().map(|lock| lock.rule.default_retention);
        let retention = retention.filter(|retention| retention.mode == "COMPLIANCE");
        Ok(retention.map(|Retention { years, days, .. }| format!("{years} years {days} days")))
    }

    /// Says whether that was allowed.
    pub(super) async fn delete(&self, key: &Path) -> Result<bool> {
        let (status, _) = self.call(Method::DELETE, key, &[]).await?;
        ensure!(status.is_success() || status == StatusCode::FORBIDDEN, "deleting a probe gave {status}");
        Ok(status.is_success())
    }

    async fn call(&self, method: Method, key: &Path, query: &[(&str, &str)]) -> Result<(StatusCode, String)> {
        let options = SignedUrlOptions::new().with_query(query.iter().copied());
        let url = self.client.signed_url_opts(method.clone(), key, Duration::from_secs(900), &options).await?;
        // The URL is a credential, and stays out of errors.
        let response = self.http.request(method, url).send().await.map_err(reqwest::Error::without_url)?;
        Ok((response.status(), response.text().await.map_err(reqwest::Error::without_url)?))
    }
}

fn decode(key: &str) -> String {
    percent_encoding::percent_decode_str(&key.replace('+', " ")).decode_utf8_lossy().into_owned()
}
