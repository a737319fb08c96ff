//! The size, digests and type of a stream of blocks.

use bytes::Bytes;
use sha2::{Digest, Sha256};

use super::media_type::Ends;
use crate::db::scanning::Read;

#[derive(Default)]
pub struct Inspection {
    whole: Sha256,
    block_digests: Vec<u8>,
    ends: Ends,
}

impl Inspection {
    pub fn add(&mut self, block: Bytes) {
        self.whole.update(&block);
        // After one block the two digests are the same, which spares most files the second hashing.
        let digest = if self.block_digests.is_empty() { self.whole.clone().finalize() } else { Sha256::digest(&block) };
        self.block_digests.extend(digest);
        self.ends.add(block);
    }

    pub fn finish(self) -> Read {
        Read {
            size_bytes: self.ends.size(),
            sha256: hex::encode(self.whole.finalize()),
            block_digests: hex::encode(self.block_digests),
            media_type: self.ends.media_type(),
        }
    }
}
