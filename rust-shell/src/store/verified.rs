//! Reads that yield only the bytes that were scanned.

use std::ops::Range;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use sha2::{Digest, Sha256};

use super::{BLOCK, Blocks, Error, Store, unreachable};

/// A file up to this size is verified whole before any of it is handed on.
const WHOLE_FIRST: u64 = 10 << 20;

/// What the scan pass recorded.
pub struct Recorded {
    pub key: String,
    pub size: u64,
    pub block_digests: Bytes,
}

/// The bytes in `range`, which is within the file and not empty. At least the first block is verified on return.
pub async fn read(store: &Store, file: Recorded, range: Range<u64>) -> Result<Blocks, Error> {
    let whole = file.size <= WHOLE_FIRST;
    let span = if whole { 0..file.size } else { range.start / BLOCK * BLOCK..range.end.next_multiple_of(BLOCK) };
    let (size, blocks) = store.blocks(&file.key, span.clone()).await?;
    if size != file.size {
        return Err(Error::Altered);
    }

    let starts = stream::iter(span.step_by(BLOCK as usize));
    let mut verified = blocks
        .zip(starts)
        .map(move |(block, start)| {
            let (digests, range) = (file.block_digests.clone(), range.clone());
            async move {
                let check = move || verify(block?, start, &digests, range);
                tokio::task::spawn_blocking(check).await.map_err(unreachable)?
            }
        })
        .buffered(2);
    let ahead: Vec<Bytes> = verified.by_ref().take(if whole { usize::MAX } else { 1 }).try_collect().await?;
    Ok(stream::iter(ahead).map(Ok).chain(verified).boxed())
}

/// The part of the block that lies in `range`.
fn verify(block: Bytes, start: u64, digests: &[u8], range: Range<u64>) -> Result<Bytes, Error> {
    if digests.chunks(32).nth((start / BLOCK) as usize) != Some(&Sha256::digest(&block)) {
        return Err(Error::Altered);
    }
    let offset = |position: u64| position.saturating_sub(start).min(block.len() as u64) as usize;
    Ok(block.slice(offset(range.start)..offset(range.end)))
}
