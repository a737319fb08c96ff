//! Turns a configured location into a client.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ClientOptions, ObjectStore, RetryConfig};

use crate::config::{Bucket, Location};

pub fn open(location: &Location) -> Result<Arc<dyn ObjectStore>> {
    Ok(match location {
        Location::Folder(folder) => {
            Arc::new(PrefixStore::new(LocalFileSystem::new().with_fsync(true), Path::from_absolute_path(folder)?))
        }
        Location::Bucket(bucket) => Arc::new(PrefixStore::new(s3(bucket).build()?, Path::parse(&bucket.prefix)?)),
    })
}

pub fn s3(bucket: &Bucket) -> AmazonS3Builder {
    let mut builder = match &bucket.keys {
        Some((id, secret)) => AmazonS3Builder::new().with_access_key_id(id).with_secret_access_key(secret),
        None => AmazonS3Builder::from_env(),
    };
    if let Some(endpoint) = &bucket.endpoint {
        builder = builder.with_endpoint(endpoint.as_str().trim_end_matches('/'));
    }
    if let Some(region) = &bucket.region {
        builder = builder.with_region(region);
    }
    // A download lasts as long as its reader likes, so only silence times out.
    let client = ClientOptions::new()
        .with_allow_http(bucket.endpoint.as_ref().is_some_and(|endpoint| endpoint.scheme() == "http"))
        .with_timeout_disabled()
        .with_read_timeout(Duration::from_secs(30));
    let retry = RetryConfig { max_retries: 3, retry_timeout: Duration::from_secs(10), ..RetryConfig::default() };
    builder.with_bucket_name(&bucket.name).with_client_options(client).with_retry(retry)
}
