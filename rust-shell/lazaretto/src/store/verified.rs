//! Reads that yield only the bytes that were scanned.

use std::ops::Range;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use sha2::{Digest, Sha256};

use super::{BLOCK, Blocks, Error, Store, unreachable};

/// A file up to this size is verified whole before any of it is handed on.
const WHOLE_FIRST: u64 = 10 << 20;
/// One block is sent while the next is verified and a third is read.
const PIPELINE: u64 = 3;

/// What the scan pass recorded.
#[derive(Clone)]
pub struct Recorded {
    pub key: String,
    pub size: u64,
    pub block_digests: Bytes,
}

/// The memory with which a file is read at full speed. One block is enough to read it at all.
pub fn ample_memory(size: u64) -> u64 {
    if size <= WHOLE_FIRST { size } else { PIPELINE * BLOCK }
}

/// The bytes in `range`, which is within the file and not empty. At least the first block is verified on return.
pub async fn read(store: &Store, file: Recorded, range: Range<u64>, ample: bool) -> Result<Blocks, Error> {
    let whole = 0..file.size;
    if file.size <= WHOLE_FIRST {
        let blocks = verified(store, file.clone(), whole, range.clone(), ample).await?;
        if ample {
            return Ok(stream::iter(blocks.try_collect::<Vec<_>>().await?).map(Ok).boxed());
        }
        // With no room to keep the blocks, they are read and verified twice.
        blocks.try_for_each(async |_| Ok(())).await?;
    }
    let span = range.start / BLOCK * BLOCK..range.end.next_multiple_of(BLOCK);
    let mut blocks = verified(store, file, span, range, ample).await?;
    let first = blocks.try_next().await?;
    Ok(stream::iter(first).map(Ok).chain(blocks).boxed())
}

/// Verifies the blocks in `span`, and yields what they hold of `range`.
async fn verified(
    store: &Store,
    file: Recorded,
    span: Range<u64>,
    range: Range<u64>,
    ample: bool,
) -> Result<Blocks, Error> {
    let (size, blocks) = store.blocks(&file.key, span.clone()).await?;
    if size != file.size {
        return Err(Error::Altered);
    }
    let checks = blocks.zip(stream::iter(span.step_by(BLOCK as usize))).map(move |(block, start)| {
        let (digests, range) = (file.block_digests.clone(), range.clone());
        async move {
            let check = move || verify(block?, start, &digests, range);
            tokio::task::spawn_blocking(check).await.map_err(unreachable)?
        }
    });
    Ok(checks.buffered(if ample { PIPELINE as usize - 1 } else { 1 }).boxed())
}

/// The part of the block that lies in `range`.
fn verify(block: Bytes, start: u64, digests: &[u8], range: Range<u64>) -> Result<Bytes, Error> {
    if digests.chunks(32).nth((start / BLOCK) as usize) != Some(&Sha256::digest(&block)) {
        return Err(Error::Altered);
    }
    let offset = |position: u64| position.saturating_sub(start).min(block.len() as u64) as usize;
    Ok(block.slice(offset(range.start)..offset(range.end)))
}
