//! The blocks that a pass reads: a file's object, or the parts of a resumable upload, assembled on the way.

use bytes::{Bytes, BytesMut};
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use sha2::{Digest, Sha256};

use crate::db::quarantine::scanning::Claim;
use crate::store::{BLOCK, Blocks, Error, Sink, Store};

/// How many parts are being fetched at once, so that small ones do not each cost a round trip.
const PARTS_AHEAD: usize = 4;

pub enum Source {
    Object(Blocks),
    Parts(Box<Assembly>),
}

pub struct Assembly {
    parts: BoxStream<'static, Result<Blocks, Error>>,
    current: Option<(Blocks, Sha256)>,
    part_digests: Vec<u8>,
    buffer: BytesMut,
    sink: Sink,
}

impl Source {
    /// One byte more than was stored is asked for, which is enough to notice an object that has grown.
    pub async fn open(store: &Store, claim: &Claim) -> Result<Self, Error> {
        let Some((keys, sizes)) = claim.part_keys.clone().zip(claim.part_sizes.clone()) else {
            return Ok(Self::Object(store.blocks(&claim.object_key, 0..claim.size_bytes as u64 + 1).await?.1));
        };
        let (sink, store) = (store.sink(claim.object_key.clone()).await?, store.clone());
        let parts = stream::iter(keys.into_iter().zip(sizes)).map(move |(key, size)| {
            let store = store.clone();
            async move { Ok(store.blocks(&key, 0..size as u64 + 1).await?.1) }
        });
        let parts = parts.buffered(PARTS_AHEAD).boxed();
        let assembly = Assembly { parts, current: None, part_digests: Vec::new(), buffer: BytesMut::new(), sink };
        Ok(Self::Parts(Box::new(assembly)))
    }

    pub async fn next_block(&mut self) -> Result<Option<Bytes>, Error> {
        match self {
            Self::Object(blocks) => blocks.try_next().await,
            Self::Parts(assembly) => assembly.next_block().await,
        }
    }

    /// Makes an assembled object durable, and returns the digests of its parts.
    pub async fn finish(self) -> Result<Option<String>, Error> {
        let Self::Parts(assembly) = self else { return Ok(None) };
        assembly.sink.finish().await?;
        Ok(Some(hex::encode(assembly.part_digests)))
    }
}

impl Assembly {
    async fn next_block(&mut self) -> Result<Option<Bytes>, Error> {
        while self.buffer.len() < BLOCK as usize {
            let (mut part, hasher) = match self.current.take() {
                Some(current) => current,
                None => match self.parts.try_next().await? {
                    Some(part) => (part, Sha256::new()),
                    None => break,
                },
            };
            match part.try_next().await? {
                Some(bytes) => {
                    self.buffer.extend_from_slice(&bytes);
                    self.current = Some((part, hasher.chain_update(&bytes)));
                }
                None => self.part_digests.extend(hasher.finalize()),
            }
        }
        if self.buffer.is_empty() {
            return Ok(None);
        }
        let block = self.buffer.split_to(self.buffer.len().min(BLOCK as usize)).freeze();
        self.sink.write(&block).await?;
        Ok(Some(block))
    }
}
