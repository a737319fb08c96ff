//! Writes a new object, and measures it on the way.

use bytes::Bytes;
use sha2::{Digest, Sha256};

use super::{Error, Sink, Store};
use crate::db::quarantine::uploads::Stored;

pub struct Writer {
    key: String,
    sink: Sink,
    hasher: Sha256,
    size: u64,
}

impl Store {
    pub async fn writer(&self, key: String) -> Result<Writer, Error> {
        Ok(Writer { sink: self.sink(key.clone()).await?, key, hasher: Sha256::new(), size: 0 })
    }
}

impl Writer {
    pub fn size(&self) -> u64 {
        self.size
    }

    pub async fn write(&mut self, bytes: Bytes) -> Result<(), Error> {
        self.hasher.update(&bytes);
        self.size += bytes.len() as u64;
        self.sink.write(&bytes).await
    }

    pub async fn finish(self) -> Result<Stored, Error> {
        self.sink.finish().await?;
        Ok(Stored { key: self.key, size: self.size, sha256: hex::encode(self.hasher.finalize()) })
    }

    pub async fn abandon(self) {
        self.sink.abandon().await;
    }
}
