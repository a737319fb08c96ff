//! The one S3 client, for files, anchors and imports. Its keys are relative to the location's prefix.

mod connect;
mod download;
mod failure;
mod list;
mod remove;
mod upload;

use std::sync::Arc;

use aws_sdk_s3::Client;
use aws_sdk_s3::types::ObjectLockRetentionMode;
use tokio::sync::OnceCell;

pub use self::download::Download;
pub use self::failure::Failure;
pub use self::list::{Cursor, Entry, Object, Page};
pub use self::upload::{Multipart, Put};
use crate::BucketLocation;

#[derive(Clone)]
pub struct Bucket(Arc<Shared>);

struct Shared {
    settings: BucketLocation,
    /// Empty, or with its final slash.
    prefix: String,
    client: OnceCell<Client>,
}

impl Bucket {
    pub fn new(settings: &BucketLocation) -> Self {
        let prefix = match settings.prefix.trim_matches('/') {
            "" => String::new(),
            prefix => format!("{prefix}/"),
        };
        Self(Arc::new(Shared { settings: settings.clone(), prefix, client: OnceCell::new() }))
    }

    /// The default retention, as an interval, if the bucket says that it locks in compliance mode.
    pub async fn lock_retention(&self) -> Result<Option<String>, Failure> {
        let lock = match send(self.client().await.get_object_lock_configuration().bucket(self.name()).send()).await {
            Err(failure) if failure.is_denied() || failure.is_unsupported() || failure.is_absent() => return Ok(None),
            other => other?.object_lock_configuration,
        };
        let retention = lock.and_then(|lock| lock.rule?.default_retention);
        let retention = retention.filter(|retention| retention.mode == Some(ObjectLockRetentionMode::Compliance));
        Ok(retention.map(|it| format!("{} years {} days", it.years.unwrap_or(0), it.days.unwrap_or(0))))
    }

    async fn client(&self) -> &Client {
        self.0.client.get_or_init(|| Box::pin(connect::client(&self.0.settings))).await
    }

    fn name(&self) -> &str {
        &self.0.settings.name
    }

    fn full_key(&self, key: &str) -> String {
        format!("{}{key}", self.0.prefix)
    }
}

/// The SDK's futures take several kilobytes each, which every future that awaits one would carry.
fn send<T, E: Into<Failure>>(request: impl Future<Output = Result<T, E>>) -> impl Future<Output = Result<T, Failure>> {
    futures::TryFutureExt::err_into(Box::pin(request))
}

/// A bucket without versions gives no id, or the word `null`.
fn real_version(id: Option<String>) -> Option<String> {
    id.filter(|id| !["null", ""].contains(&id.as_str()))
}
