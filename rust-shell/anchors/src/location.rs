//! Where objects are kept: a folder, or a prefix in a bucket.

use std::path::PathBuf;

use url::Url;

use crate::Misconfigured;
use crate::settings::{Source, WEB_URL, missing, web_url};

#[derive(Clone)]
pub enum Location {
    Folder(PathBuf),
    Bucket(BucketLocation),
}

#[derive(Clone)]
pub struct BucketLocation {
    pub name: String,
    pub prefix: String,
    pub endpoint: Option<Url>,
    pub region: Option<String>,
    /// The access key id and its secret. Without them, the `AWS_*` variables and the instance's role apply.
    pub keys: Option<(String, String)>,
}

/// Without any secret.
impl std::fmt::Display for Location {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Folder(folder) => write!(out, "{}", folder.display()),
            Self::Bucket(bucket) => write!(out, "s3://{}/{}", bucket.name, bucket.prefix),
        }
    }
}

impl Location {
    /// Reads `<key>`, and for a bucket `<key>_endpoint`, `_region`, `_access_key_id` and `_secret_access_key`.
    pub fn read(source: &mut Source, key: &str) -> Result<Option<Self>, Misconfigured> {
        let endpoint = source.take_with(&format!("{key}_endpoint"), WEB_URL, web_url)?;
        let region = source.take(&format!("{key}_region"), "a name")?;
        let (id_key, secret_key) = (format!("{key}_access_key_id"), format!("{key}_secret_access_key"));
        let keys = match (source.take(&id_key, "text")?, source.take(&secret_key, "text")?) {
            (Some(id), Some(secret)) => Some((id, secret)),
            (Some(_), None) => return Err(missing(&secret_key)),
            (None, Some(_)) => return Err(missing(&id_key)),
            (None, None) => None,
        };
        source.take_with(key, "an absolute folder path or s3://bucket/prefix", |text| {
            if text.starts_with('/') {
                return Some(Self::Folder(text.into()));
            }
            let path = text.strip_prefix("s3://")?;
            let (name, prefix) = path.split_once('/').unwrap_or((path, ""));
            let (name, prefix) = (name.to_owned(), prefix.to_owned());
            (!name.is_empty()).then_some(Self::Bucket(BucketLocation { name, prefix, endpoint, region, keys }))
        })
    }
}

/// Whether a key can be joined to a folder without leaving it.
pub fn is_plain_key(key: &str) -> bool {
    !key.contains(|it: char| it.is_ascii_control()) && key.split('/').all(|name| !["", ".", ".."].contains(&name))
}
