//! Writes objects, whole or in parts.

use aws_sdk_s3::types::{CompletedMultipartUpload, CompletedPart};
use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use bytes::Bytes;
use md5::{Digest, Md5};

use super::{Bucket, Failure, real_version, send};

/// More than this is hashed off the runtime's threads.
const QUICK_TO_HASH: usize = 64 << 10;

pub enum Put {
    Written { version: Option<String> },
    Occupied,
}

pub struct Multipart {
    bucket: Bucket,
    key: String,
    id: String,
    parts: Vec<CompletedPart>,
}

impl Bucket {
    pub async fn put(&self, key: &str, bytes: Bytes, replace: bool) -> Result<Put, Failure> {
        let request = self.client().await.put_object().bucket(self.name()).key(self.full_key(key));
        let request = request.set_if_none_match((!replace).then(|| "*".into())).content_md5(md5(&bytes).await?);
        match send(request.body(bytes.into()).customize().disable_payload_signing().send()).await {
            // 409 answers the loser of two writes at once.
            Err(Failure { status: Some(409 | 412), .. }) if !replace => Ok(Put::Occupied),
            other => Ok(Put::Written { version: real_version(other?.version_id) }),
        }
    }

    pub async fn begin_multipart(&self, key: &str) -> Result<Multipart, Failure> {
        let request = self.client().await.create_multipart_upload().bucket(self.name()).key(self.full_key(key));
        let id = send(request.send()).await?.upload_id.ok_or_else(|| Failure::new("it gave an upload no id"))?;
        Ok(Multipart { bucket: self.clone(), key: key.to_owned(), id, parts: Vec::new() })
    }
}

impl Multipart {
    pub async fn put_part(&mut self, bytes: Bytes) -> Result<(), Failure> {
        let (bucket, number) = (&self.bucket, self.parts.len() as i32 + 1);
        let request = bucket.client().await.upload_part().bucket(bucket.name()).key(bucket.full_key(&self.key));
        let request = request.upload_id(&self.id).part_number(number).content_md5(md5(&bytes).await?);
        let sent = send(request.body(bytes.into()).customize().disable_payload_signing().send()).await?;
        self.parts.push(CompletedPart::builder().part_number(number).set_e_tag(sent.e_tag).build());
        Ok(())
    }

    pub async fn complete(&mut self) -> Result<(), Failure> {
        let parts = CompletedMultipartUpload::builder().set_parts(Some(std::mem::take(&mut self.parts))).build();
        let request = self.bucket.client().await.complete_multipart_upload().bucket(self.bucket.name());
        let request = request.key(self.bucket.full_key(&self.key)).upload_id(&self.id).multipart_upload(parts);
        send(request.send()).await.map(drop)
    }

    pub async fn abort(self) -> Result<(), Failure> {
        self.bucket.abort(&self.key, &self.id).await
    }
}

/// A bucket with Object Lock takes no write without a checksum, and this is the one that every store knows. It is
/// among the signed headers, so the body needs no second hash for the signature.
async fn md5(bytes: &Bytes) -> Result<String, Failure> {
    let (is_quick, bytes) = (bytes.len() <= QUICK_TO_HASH, bytes.clone());
    let hash = move || BASE64.encode(Md5::digest(bytes));
    if is_quick { Ok(hash()) } else { tokio::task::spawn_blocking(hash).await.map_err(Failure::new) }
}
