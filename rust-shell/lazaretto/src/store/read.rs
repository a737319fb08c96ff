//! Reads an object as whole blocks.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use tokio::io::AsyncReadExt;
use tokio::task::spawn_blocking;
use tokio_util::io::StreamReader;

use super::{BLOCK, Backend, Error, PIECE, Store, place, unreachable};

/// Every block but the last has exactly `BLOCK` bytes.
pub type Blocks = BoxStream<'static, Result<Bytes, Error>>;

impl Store {
    /// The object's present size, and as much of `range` as it has. An error ends the stream.
    pub async fn blocks(&self, key: &str, range: Range<u64>) -> Result<(u64, Blocks), Error> {
        let bucket = match &self.backend {
            Backend::Bucket(bucket) => bucket,
            Backend::Folder(root) => {
                return match file_blocks(place(root, key)?, range).await {
                    Err(error) if error.kind() == ErrorKind::NotFound => Err(self.explain_absence(key).await),
                    opened => opened.map_err(unreachable),
                };
            }
        };
        let download = match bucket.get(key, None, range.clone()).await {
            Ok(download) => download,
            Err(failure) if failure.is_absent() => return Err(self.explain_absence(key).await),
            // Stores refuse a range that starts past the end, each in its own words.
            Err(_) if range.start > 0 && self.size(key).await? <= range.start => return Err(Error::Altered),
            Err(failure) => return Err(unreachable(failure)),
        };
        let size = download.size;
        let reader = StreamReader::new(download.chunks());
        let blocks = stream::try_unfold((spans(range, size), reader), async |(mut spans, mut reader)| {
            let Some((_, length)) = spans.next() else { return Ok(None) };
            let mut block = vec![0; length];
            reader.read_exact(&mut block).await.map_err(unreachable)?;
            Ok(Some((block.into(), (spans, reader))))
        });
        Ok((size, blocks.boxed()))
    }
}

/// Where each block starts, and its length.
fn spans(range: Range<u64>, size: u64) -> impl Iterator<Item = (u64, usize)> + use<> {
    let end = range.end.min(size);
    (range.start..end).step_by(BLOCK as usize).map(move |start| (start, (end - start).min(BLOCK) as usize))
}

/// A small file is opened and read in one hop to another thread.
async fn file_blocks(path: PathBuf, range: Range<u64>) -> io::Result<(u64, Blocks)> {
    let is_small = range.end - range.start <= PIECE as u64;
    let open = move || {
        let file = File::open(path)?;
        let metadata =
            file.metadata().and_then(|it| if it.is_dir() { Err(ErrorKind::NotFound.into()) } else { Ok(it) })?;
        let mut spans = spans(range, metadata.len());
        let first = is_small.then(|| spans.next()).flatten().map(|(start, length)| fill(&file, vec![0; length], start));
        io::Result::Ok((Arc::new(file), metadata.len(), first, spans))
    };
    let (file, size, first, spans) = spawn_blocking(open).await??;
    let rest = stream::iter(spans).then(move |(start, length)| {
        // Allocated here, because the allocator keeps freed memory for each of the many blocking threads.
        let (file, block) = (file.clone(), vec![0; length]);
        async move { spawn_blocking(move || fill(&file, block, start)).await? }
    });
    Ok((size, stream::iter(first).chain(rest).map_err(unreachable).boxed()))
}

fn fill(file: &File, mut block: Vec<u8>, start: u64) -> io::Result<Bytes> {
    file.read_exact_at(&mut block, start).map(|()| block.into())
}
