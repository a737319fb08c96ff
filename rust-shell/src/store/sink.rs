//! Streams bytes into a new object, with only one small piece of them in memory while more are awaited.
//!
//! S3 wants parts of 5 MiB, which a slow client takes minutes to fill. So pieces gather in a nameless temporary file.

use std::fs::File;
use std::os::unix::fs::FileExt;

use bytes::Bytes;
use object_store::path::Path;
use object_store::{MultipartUpload, ObjectStoreExt, PutPayload};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::{Error, Store, path, unreachable};

/// The most that a sink holds in memory.
pub const PIECE: usize = 256 << 10;

/// Spooled parts that are back in memory, on their way to a bucket.
static PARTS_IN_FLIGHT: Semaphore = Semaphore::const_new(4);

pub struct Sink {
    store: Store,
    path: Path,
    piece: Vec<u8>,
    spool: Option<File>,
    spooled: usize,
    upload: Option<Box<dyn MultipartUpload>>,
}

impl Store {
    /// Starts an object under a key that SQL has just minted, so that nothing is ever overwritten.
    pub async fn sink(&self, key: String) -> Result<Sink, Error> {
        self.check_before_writing().await?;
        Ok(Sink { store: self.clone(), path: path(&key)?, piece: Vec::new(), spool: None, spooled: 0, upload: None })
    }
}

impl Sink {
    pub async fn write(&mut self, mut bytes: &[u8]) -> Result<(), Error> {
        while !bytes.is_empty() {
            if self.piece.len() == PIECE {
                match self.spooled + PIECE < self.store.part_bytes {
                    true => self.spool_piece().await?,
                    false => self.send_part().await?,
                }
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
        if let Err(error) = self.complete().await {
            self.abandon().await;
            return Err(error);
        }
        self.store.check_written(self.path.as_ref()).await
    }

    pub async fn abandon(self) {
        if let Some(mut upload) = self.upload
            && let Err(error) = upload.abort().await
        {
            tracing::warn!(%error, "an unfinished upload could not be cleared from the store");
        }
    }

    async fn complete(&mut self) -> Result<(), Error> {
        let (part, _in_flight) = self.take_part().await?;
        match &mut self.upload {
            None => self.store.objects.put(&self.path, part).await,
            Some(upload) => {
                upload.put_part(part).await.map_err(unreachable)?;
                upload.complete().await
            }
        }
        .map(drop)
        .map_err(unreachable)
    }

    async fn send_part(&mut self) -> Result<(), Error> {
        let (part, _in_flight) = self.take_part().await?;
        let upload = match &mut self.upload {
            Some(upload) => upload,
            none => none.insert(self.store.objects.put_multipart(&self.path).await.map_err(unreachable)?),
        };
        upload.put_part(part).await.map_err(unreachable)
    }

    async fn spool_piece(&mut self) -> Result<(), Error> {
        let (piece, offset) = (std::mem::take(&mut self.piece), self.spooled as u64);
        self.with_spool(move |spool| spool.write_all_at(&piece, offset)).await?;
        self.spooled += PIECE;
        Ok(())
    }

    async fn take_part(&mut self) -> Result<(PutPayload, Option<SemaphorePermit<'static>>), Error> {
        let piece = Bytes::from(std::mem::take(&mut self.piece));
        if self.spooled == 0 {
            return Ok((piece.into(), None));
        }
        let in_flight = PARTS_IN_FLIGHT.acquire().await.map_err(unreachable)?;
        let mut start = vec![0; std::mem::take(&mut self.spooled)];
        let start = self.with_spool(move |spool| spool.read_exact_at(&mut start, 0).map(|()| start)).await?;
        Ok(([start.into(), piece].into_iter().collect(), Some(in_flight)))
    }

    async fn with_spool<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&File) -> std::io::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        let spool = self.spool.take();
        let working = tokio::task::spawn_blocking(move || {
            let spool = spool.map_or_else(tempfile::tempfile, Ok)?;
            work(&spool).map(|result| (result, spool))
        });
        let failed = |error| unreachable(format!("a part cannot be gathered in the temporary folder: {error}"));
        let (result, spool) = working.await.map_err(unreachable)?.map_err(failed)?;
        self.spool = Some(spool);
        Ok(result)
    }
}
