mod cms;
mod mail;
mod ole;
mod pdf;
mod values;

use std::io::{Cursor, Read, Write};

use base64::Engine;
use flate2::Compression;
use flate2::write::ZlibEncoder;

use crate::found::{Found, Reach, Stop, Trait, Unread};

/// What the readers report of one file. Its parts are not opened in turn.
#[derive(Debug, Default)]
struct Report {
    parts: Vec<(String, Vec<u8>)>,
    pieces: Vec<Vec<u8>>,
    unread: Vec<Unread>,
    traits: Vec<Trait>,
    left_to_clamd: usize,
}

impl Report {
    fn of(file: impl AsRef<[u8]>) -> Self {
        let (file, mut report) = (file.as_ref(), Self::default());
        super::open(&mut Cursor::new(file), &file[..file.len().min(64 << 10)], &mut report).unwrap();
        report
    }

    fn take(&mut self, reach: Reach, content: &mut dyn Read) -> Vec<u8> {
        self.left_to_clamd += usize::from(reach == Reach::Known);
        let mut bytes = Vec::new();
        if content.read_to_end(&mut bytes).is_err() {
            self.unread.push(Unread::UnsupportedContainer);
        }
        bytes
    }

    fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.pieces.is_empty() && self.unread.is_empty() && self.traits.is_empty()
    }

    /// Whether all was read and handed back, and these are the files inside.
    fn lists(&self, files: &[(&str, &[u8])]) -> bool {
        self.unread.is_empty()
            && self.left_to_clamd == 0
            && self.parts.iter().map(|(name, bytes)| (&**name, &**bytes)).eq(files.iter().copied())
    }

    fn has(&self, content: &[u8]) -> bool {
        self.parts.iter().map(|(_, bytes)| bytes).chain(&self.pieces).any(|bytes| bytes == content)
    }
}

impl Found for Report {
    fn part(&mut self, name: &str, reach: Reach, content: &mut dyn Read) -> Result<(), Stop> {
        let bytes = self.take(reach, content);
        self.parts.push((name.to_owned(), bytes));
        Ok(())
    }

    fn piece(&mut self, _: &str, reach: Reach, content: &mut dyn Read) -> Result<(), Stop> {
        let bytes = self.take(reach, content);
        self.pieces.push(bytes);
        Ok(())
    }

    fn unread(&mut self, _: Option<&str>, why: Unread) -> Result<(), Stop> {
        self.unread.push(why);
        Ok(())
    }

    fn mark(&mut self, found: Trait) {
        self.traits.push(found);
    }

    fn password(&self) -> Option<std::rc::Rc<str>> {
        None
    }

    fn unlocked(&mut self, _: Option<&[u8]>) -> Result<(), Stop> {
        panic!("there is no password");
    }

    fn wrong_password(&mut self, _: Option<&str>) -> Result<(), Stop> {
        panic!("there is no password");
    }
}

fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(length as u64).fill(&mut bytes);
    bytes
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Base64 with `line_break` after every 76 digits.
fn encoded(bytes: &[u8], line_break: &str) -> String {
    let lines: Vec<_> = bytes.chunks(57).map(|line| base64::prelude::BASE64_STANDARD.encode(line)).collect();
    lines.join(line_break)
}

#[test]
fn other_files_yield_nothing() {
    for file in [&b""[..], b"Dear Ana,\n\nbegin at once.\n", b"name,town\nAna,Porto\n", &noise(100_000)] {
        assert!(Report::of(file).is_empty());
    }
}

#[test]
fn damage_never_makes_a_reader_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    for sample in [pdf::sample(), mail::sample(), cms::sample(), ole::sample(), values::sample()] {
        assert!(!Report::of(&sample).parts.is_empty());
        for _ in 0..200 {
            let mut file = sample.clone();
            for _ in 0..random.usize(1..4) {
                file[random.usize(..sample.len())] = random.u8(..);
            }
            file.truncate(random.usize(..sample.len() * 4));
            Report::of(file);
        }
    }
}
