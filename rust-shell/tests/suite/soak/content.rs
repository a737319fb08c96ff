//! What is uploaded, and the outcome that it must have.

use std::io::{Cursor, Write};
use std::sync::LazyLock;

use bytes::Bytes;
use rand::RngExt;
use rand::rngs::StdRng;
use zip::CompressionMethod::{self, Deflated, Stored};

use crate::support::{MIB, eicar, encrypted, noise};

/// Clean files are slices of this, so that a long run can remember them all.
static NOISE: LazyLock<Bytes> = LazyLock::new(|| noise(0, 12 * MIB).into());

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Clean,
    Infected,
    Encrypted,
}

#[derive(Clone)]
pub struct Content {
    pub kind: Kind,
    head: Bytes,
    tail: Bytes,
}

impl Kind {
    pub fn outcome(self) -> &'static str {
        match self {
            Self::Clean => "clean",
            Self::Infected => "infected malware_detected",
            Self::Encrypted => "skipped encrypted",
        }
    }
}

impl Content {
    pub fn choose(random: &mut StdRng) -> Self {
        let label = format!("File {:032x}\n", random.random::<u128>());
        let (kind, head, size) = match random.random_range(0..100) {
            0..3 => (Kind::Infected, eicar(), 0),
            3..15 => (Kind::Infected, buried_eicar(&label), 0),
            15..30 => (Kind::Encrypted, encrypted(&label), 0),
            30..88 => (Kind::Clean, label.into(), random.random_range(0..100_000)),
            88..99 => (Kind::Clean, label.into(), random.random_range(MIB / 2..2 * MIB)),
            // Too large to be verified whole before it is served, or to go into a bucket in one piece.
            _ => (Kind::Clean, label.into(), random.random_range(10 * MIB..11 * MIB)),
        };
        let start = random.random_range(0..MIB);
        Self { kind, head: head.into(), tail: NOISE.slice(start..start + size) }
    }

    pub fn size(&self) -> usize {
        self.head.len() + self.tail.len()
    }

    pub fn bytes(&self) -> Bytes {
        [&self.head[..], &self.tail[..]].concat().into()
    }
}

/// A small archive in which clamd finds EICAR only if it has the room to unpack 200 kB.
pub fn buried_eicar(label: &str) -> Vec<u8> {
    let inner = archive(Stored, [&[b'.'; 200_000], &eicar()]);
    archive(Deflated, [label.as_bytes(), &inner])
}

fn archive(method: CompressionMethod, members: [&[u8]; 2]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, member) in ["first", "second"].into_iter().zip(members) {
        archive.start_file(name, zip::write::SimpleFileOptions::default().compression_method(method)).unwrap();
        archive.write_all(member).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
