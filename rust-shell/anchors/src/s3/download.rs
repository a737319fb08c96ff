//! Reads an object, and goes on where a connection broke.

use std::ops::Range;

use aws_sdk_s3::operation::get_object::builders::GetObjectFluentBuilder;
use aws_sdk_s3::operation::head_object::HeadObjectOutput;
use aws_sdk_s3::primitives::ByteStream;
use bytes::Bytes;
use futures::StreamExt;
use futures::stream::{self, BoxStream};

use super::connect::SILENCE;
use super::{Bucket, Failure, send};

/// How often in a row a download may break without having gained a byte.
const FRUITLESS_BREAKS: u32 = 3;

pub struct Download {
    /// Of the whole object.
    pub size: u64,
    left: Range<u64>,
    body: ByteStream,
    /// Asks for the same bytes, and fails if they have been replaced.
    again: GetObjectFluentBuilder,
}

impl Bucket {
    /// As much of `range` as the object has.
    pub async fn get(&self, key: &str, version: Option<&str>, range: Range<u64>) -> Result<Download, Failure> {
        let request = self.client().await.get_object().bucket(self.name()).key(self.full_key(key));
        let request = request.set_version_id(version.map(str::to_owned));
        // An empty object has no range to ask for.
        let found = send(request.clone().set_range((range.start > 0).then(|| header(&range))).send()).await?;
        let size = match range.start {
            0 => found.content_length.and_then(|length| length.try_into().ok()),
            start => size_if_from(start, found.content_range()),
        };
        let size = size.ok_or_else(|| Failure::new("it answered with another range than was asked for"))?;
        let left = range.start..range.end.min(size);
        Ok(Download { size, left, body: found.body, again: request.set_if_match(found.e_tag) })
    }

    pub async fn size(&self, key: &str) -> Result<u64, Failure> {
        Ok(self.head(key).await?.content_length.unwrap_or(0) as u64)
    }

    pub(super) async fn head(&self, key: &str) -> Result<HeadObjectOutput, Failure> {
        send(self.client().await.head_object().bucket(self.name()).key(self.full_key(key)).send()).await
    }
}

impl Download {
    pub fn chunks(self) -> BoxStream<'static, Result<Bytes, Failure>> {
        let next = async |mut download: Box<Self>| Ok(download.next().await?.map(|chunk| (chunk, download)));
        stream::try_unfold(Box::new(self), next).boxed()
    }

    pub async fn whole(mut self) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.next().await? {
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes)
    }

    async fn next(&mut self) -> Result<Option<Bytes>, Failure> {
        let mut breaks = 0;
        while !self.left.is_empty() {
            let cause = match tokio::time::timeout(SILENCE, self.body.try_next()).await {
                Ok(Ok(Some(mut chunk))) => {
                    chunk.truncate((self.left.end - self.left.start).try_into().unwrap_or(usize::MAX));
                    self.left.start += chunk.len() as u64;
                    return Ok(Some(chunk));
                }
                Ok(_) => "its connection broke",
                Err(_) => "it fell silent",
            };
            breaks += 1;
            if breaks > FRUITLESS_BREAKS {
                return Err(Failure::new(format!("{cause} during a download, {breaks} times in a row")));
            }
            tracing::warn!(cause, offset = self.left.start, "a download from the store is being resumed");
            metrics::counter!("lazaretto_store_resumed_reads_total").increment(1);
            let rest = send(self.again.clone().range(header(&self.left)).send()).await?;
            if size_if_from(self.left.start, rest.content_range()) != Some(self.size) {
                return Err(Failure::new("it would not resume a download"));
            }
            self.body = rest.body;
        }
        Ok(None)
    }
}

fn header(range: &Range<u64>) -> String {
    format!("bytes={}-{}", range.start, range.end - 1)
}

/// The whole size in a `Content-Range`, if that begins at `start`.
fn size_if_from(start: u64, content_range: Option<&str>) -> Option<u64> {
    content_range?.strip_prefix(&format!("bytes {start}-"))?.split_once('/')?.1.parse().ok()
}
