//! A run of bytes that is cheap to clone and to slice, wherever it is kept.

use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::sync::Arc;

use bytes::{Buf, Bytes};

use crate::scratch::ScratchFile;

pub const CHUNK: usize = 64 << 10;

#[derive(Clone)]
enum Store {
    Memory(Bytes),
    File(Arc<ScratchFile>),
}

/// Offsets come from untrusted headers, so every range is cut to what exists.
#[derive(Clone)]
pub struct Blob {
    store: Store,
    start: u64,
    len: u64,
}

impl Blob {
    pub fn in_memory(bytes: Bytes) -> Self {
        Self { start: 0, len: bytes.len() as u64, store: Store::Memory(bytes) }
    }

    pub fn in_file(file: ScratchFile, len: u64) -> Self {
        Self { store: Store::File(Arc::new(file)), start: 0, len }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn slice(&self, at: u64, len: u64) -> Self {
        let at = at.min(self.len);
        Self { store: self.store.clone(), start: self.start + at, len: len.min(self.len - at) }
    }

    pub fn skip(&self, count: u64) -> Self {
        self.slice(count, u64::MAX)
    }

    /// A failed read gives no bytes. The scratch space remembers the failure, and it fails the walk.
    pub fn get(&self, at: u64, len: usize) -> Bytes {
        let Self { store, start, len } = self.slice(at, len as u64);
        match store {
            Store::Memory(bytes) => bytes.slice(start as usize..(start + len) as usize),
            Store::File(file) => {
                let mut bytes = vec![0; len as usize];
                file.read_at(&mut bytes, start).map_or(Bytes::new(), |()| bytes.into())
            }
        }
    }

    /// All `len` bytes, or none.
    pub fn exactly(&self, at: u64, len: usize) -> Option<Bytes> {
        Some(self.get(at, len)).filter(|bytes| bytes.len() == len)
    }

    pub fn has(&self, at: u64, magic: &[u8]) -> bool {
        self.get(at, magic.len()) == magic
    }

    /// The start of a name, as text.
    pub fn name(&self, at: u64, len: u64) -> String {
        String::from_utf8_lossy(&self.get(at, len.min(1024) as usize)).trim_end_matches('\0').to_owned()
    }

    pub fn chunks(&self) -> impl Iterator<Item = Bytes> {
        (0..self.len).step_by(CHUNK).map(|at| self.get(at, CHUNK))
    }

    /// Where `magic` occurs, first to last.
    pub fn find<'a>(&'a self, magic: &'a [u8]) -> impl Iterator<Item = u64> {
        (0..self.len).step_by(CHUNK).flat_map(|at| self.find_in_chunk(at, magic))
    }

    /// Where `magic` occurs, last to first.
    pub fn rfind<'a>(&'a self, magic: &'a [u8]) -> impl Iterator<Item = u64> {
        let chunks = 0..self.len.div_ceil(CHUNK as u64);
        chunks.rev().flat_map(|chunk| self.find_in_chunk(chunk * CHUNK as u64, magic).into_iter().rev())
    }

    fn find_in_chunk(&self, at: u64, magic: &[u8]) -> Vec<u64> {
        memchr::memmem::find_iter(&self.get(at, CHUNK + magic.len() - 1), magic).map(|hit| at + hit as u64).collect()
    }

    pub fn crc32(&self) -> u32 {
        let mut crc = crc32fast::Hasher::new();
        self.chunks().for_each(|chunk| crc.update(&chunk));
        crc.finalize()
    }

    pub fn reader(&self) -> Reader {
        Reader { blob: self.clone(), position: 0, ahead: Bytes::new(), run: 0 }
    }
}

pub struct Reader {
    blob: Blob,
    position: u64,
    ahead: Bytes,
    /// Bytes read since the last jump. Reading ahead grows with it, so that a parser that jumps about copies little.
    run: usize,
}

impl Reader {
    pub fn position(&self) -> u64 {
        self.position
    }
}

impl BufRead for Reader {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.ahead.is_empty() {
            self.ahead = self.blob.get(self.position, self.run.clamp(4096, CHUNK));
            self.run += self.ahead.len();
        }
        Ok(&self.ahead)
    }

    fn consume(&mut self, count: usize) {
        self.ahead.advance(count);
        self.position += count as u64;
    }
}

impl Read for Reader {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(into)?;
        self.consume(count);
        Ok(count)
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let target = match to {
            SeekFrom::Start(at) => Some(at),
            SeekFrom::End(by) => self.blob.len.checked_add_signed(by),
            SeekFrom::Current(by) => self.position.checked_add_signed(by),
        };
        let target = target.ok_or(io::ErrorKind::InvalidInput)?;
        match target.checked_sub(self.position) {
            Some(by) if by <= self.ahead.len() as u64 => self.consume(by as usize),
            _ => (self.position, self.ahead, self.run) = (target, Bytes::new(), 0),
        }
        Ok(target)
    }
}

/// The fields of a header. What lies beyond its end reads as zero.
pub trait Fields {
    fn le_at(&self, at: usize, width: usize) -> u64;
    fn be_at(&self, at: usize, width: usize) -> u64;
    fn has(&self, at: usize, magic: &[u8]) -> bool;
}

impl Fields for [u8] {
    fn le_at(&self, at: usize, width: usize) -> u64 {
        (at..at + width).rev().fold(0, |sum, at| sum << 8 | u64::from(self.get(at).copied().unwrap_or(0)))
    }

    fn be_at(&self, at: usize, width: usize) -> u64 {
        (at..at + width).fold(0, |sum, at| sum << 8 | u64::from(self.get(at).copied().unwrap_or(0)))
    }

    fn has(&self, at: usize, magic: &[u8]) -> bool {
        self.get(at..).is_some_and(|rest| rest.starts_with(magic))
    }
}
