//! Streams a new object into the store.

use bytes::Bytes;
use object_store::buffered::BufWriter;
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;

use super::{Error, Store, path, unreachable};

pub struct Writer {
    key: String,
    object: BufWriter,
    hasher: Sha256,
    size: u64,
}

/// A durable object.
pub struct Stored {
    pub key: String,
    pub size: u64,
    pub sha256: String,
}

impl Store {
    /// Starts an object under a key that SQL has just minted, so that nothing is ever overwritten.
    pub async fn writer(&self, key: String) -> Result<Writer, Error> {
        self.check_unless_recent().await?;
        let object = BufWriter::with_capacity(self.objects.clone(), path(&key)?, self.part_bytes);
        Ok(Writer { key, object: object.with_max_concurrency(2), hasher: Sha256::new(), size: 0 })
    }
}

impl Writer {
    pub fn size(&self) -> u64 {
        self.size
    }

    pub async fn write(&mut self, bytes: Bytes) -> Result<(), Error> {
        self.hasher.update(&bytes);
        self.size += bytes.len() as u64;
        self.object.put(bytes).await.map_err(unreachable)
    }

    pub async fn finish(mut self) -> Result<Stored, Error> {
        if let Err(error) = self.object.shutdown().await {
            return Err(unreachable(error));
        }
        Ok(Stored { key: self.key, size: self.size, sha256: hex::encode(self.hasher.finalize()) })
    }

    pub async fn abandon(mut self) {
        if let Err(error) = self.object.abort().await {
            tracing::warn!(%error, "an unfinished upload could not be cleared from the store");
        }
    }
}
