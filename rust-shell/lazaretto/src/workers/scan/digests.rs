//! The size and digests of a stream of blocks.

use sha2::{Digest, Sha256};

use crate::db::quarantine::scanning::Read;

#[derive(Default)]
pub struct Digests {
    size_bytes: u64,
    whole: Sha256,
    block_digests: Vec<u8>,
}

impl Digests {
    pub fn add(&mut self, block: &[u8]) {
        self.size_bytes += block.len() as u64;
        self.whole.update(block);
        // After one block the two digests are the same, which spares most files the second hashing.
        let digest = if self.block_digests.is_empty() { self.whole.clone().finalize() } else { Sha256::digest(block) };
        self.block_digests.extend(digest);
    }

    pub fn finish(self) -> Read {
        Read {
            size_bytes: self.size_bytes,
            sha256: hex::encode(self.whole.finalize()),
            block_digests: hex::encode(self.block_digests),
        }
    }
}
