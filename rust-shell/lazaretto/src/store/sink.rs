//! Streams bytes into a new object, with only one small piece of them in memory while more are awaited.
//!
//! S3 wants parts of 5 MiB, which a slow client takes minutes to fill. So pieces gather in a nameless temporary file.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use bytes::Bytes;
use lazaretto_anchors::s3::{Bucket, Multipart};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::folder::Draft;
use super::{Backend, Error, Store, blocking, place, unreachable};

/// The most that a sink holds in memory.
pub const PIECE: usize = 256 << 10;
const PART: usize = 5 << 20;

/// Spooled parts that are back in memory, on their way to a bucket.
static PARTS_IN_FLIGHT: Semaphore = Semaphore::const_new(4);

pub struct Sink {
    store: Store,
    key: String,
    piece: Vec<u8>,
    target: Target,
}

enum Target {
    Folder { place: PathBuf, draft: Option<Draft> },
    Bucket(Parts),
}

struct Parts {
    bucket: Bucket,
    spool: Option<File>,
    spooled: usize,
    upload: Option<Multipart>,
}

impl Store {
    /// Starts an object under a key that SQL has just minted, so that nothing is ever overwritten.
    pub async fn sink(&self, key: String) -> Result<Sink, Error> {
        self.check_before_writing().await?;
        let target = match self.backend.clone() {
            Backend::Folder(root) => Target::Folder { place: place(&root, &key)?, draft: None },
            Backend::Bucket(bucket) => Target::Bucket(Parts { bucket, spool: None, spooled: 0, upload: None }),
        };
        Ok(Sink { store: self.clone(), key, piece: Vec::new(), target })
    }
}

impl Sink {
    pub async fn write(&mut self, mut bytes: &[u8]) -> Result<(), Error> {
        while !bytes.is_empty() {
            if self.piece.len() == PIECE {
                self.pass_on(false).await?;
            }
            let (fitting, rest) = bytes.split_at(bytes.len().min(PIECE - self.piece.len()));
            if !self.piece.is_empty() {
                self.piece.reserve_exact(PIECE - self.piece.len());
            }
            self.piece.extend_from_slice(fitting);
            bytes = rest;
        }
        Ok(())
    }

    /// The object is durable once this succeeds.
    pub async fn finish(mut self) -> Result<(), Error> {
        if let Err(error) = self.pass_on(true).await {
            self.abandon().await;
            return Err(error);
        }
        self.store.check_written(&self.key).await
    }

    pub async fn abandon(self) {
        match self.target {
            Target::Folder { draft, .. } => _ = tokio::task::spawn_blocking(|| drop(draft)).await,
            Target::Bucket(Parts { upload, .. }) => {
                if let Some(upload) = upload
                    && let Err(error) = upload.abort().await
                {
                    tracing::warn!(%error, "an unfinished upload could not be cleared from the store");
                }
            }
        }
    }

    async fn pass_on(&mut self, is_last: bool) -> Result<(), Error> {
        let piece = std::mem::take(&mut self.piece);
        match &mut self.target {
            Target::Folder { place, draft } => {
                let (place, begun) = (place.clone(), draft.take());
                let write = move || {
                    let mut draft = begun.map_or_else(|| Draft::new(place), Ok)?;
                    draft.write(&piece)?;
                    if is_last { draft.publish(true).map(|()| None) } else { Ok(Some(draft)) }
                };
                *draft = blocking(write).await.map_err(unreachable)?;
                Ok(())
            }
            Target::Bucket(parts) if !is_last && parts.spooled + PIECE < PART => parts.spool(piece).await,
            Target::Bucket(parts) => parts.send(&self.key, piece, is_last).await,
        }
    }
}

impl Parts {
    async fn send(&mut self, key: &str, piece: Vec<u8>, is_last: bool) -> Result<(), Error> {
        let (part, _in_flight) = self.take_part(piece).await?;
        let upload = match &mut self.upload {
            Some(upload) => upload,
            None if is_last => return self.bucket.put(key, part, true).await.map(drop).map_err(unreachable),
            none => none.insert(self.bucket.begin_multipart(key).await.map_err(unreachable)?),
        };
        upload.put_part(part).await.map_err(unreachable)?;
        if is_last { upload.complete().await.map_err(unreachable) } else { Ok(()) }
    }

    async fn spool(&mut self, piece: Vec<u8>) -> Result<(), Error> {
        let offset = self.spooled as u64;
        self.with_spool(move |spool| spool.write_all_at(&piece, offset)).await?;
        self.spooled += PIECE;
        Ok(())
    }

    /// What was spooled, and then `piece`.
    async fn take_part(&mut self, piece: Vec<u8>) -> Result<(Bytes, Option<SemaphorePermit<'static>>), Error> {
        if self.spooled == 0 {
            return Ok((piece.into(), None));
        }
        let in_flight = PARTS_IN_FLIGHT.acquire().await.map_err(unreachable)?;
        let spooled = std::mem::take(&mut self.spooled);
        let mut part = vec![0; spooled + piece.len()];
        part[spooled..].copy_from_slice(&piece);
        let part = self.with_spool(move |spool| spool.read_exact_at(&mut part[..spooled], 0).map(|()| part)).await?;
        Ok((part.into(), Some(in_flight)))
    }

    async fn with_spool<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&File) -> std::io::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        let spool = self.spool.take();
        let working = blocking(move || {
            let spool = spool.map_or_else(tempfile::tempfile, Ok)?;
            work(&spool).map(|result| (result, spool))
        });
        let failed = |error| unreachable(format!("a part cannot be gathered in the temporary folder: {error}"));
        let (result, spool) = working.await.map_err(failed)?;
        self.spool = Some(spool);
        Ok(result)
    }
}
