//! Runs a walk and keeps all that it says.

use std::time::Duration;

use lazaretto_unpack::{Event, Limits, Part, Summary, Unread, Wanted, walk};

pub const LIMITS: Limits = Limits { parts: 10_000, depth: 16, bytes: 400 << 20, time: Duration::from_secs(600) };

pub struct Report {
    /// Each with the bytes that were handed back for it.
    pub parts: Vec<(Part, Vec<u8>)>,
    pub summary: Summary,
}

impl Report {
    pub fn of(file: &[u8], wanted: Wanted) -> Self {
        Self::within(LIMITS, file, wanted)
    }

    pub fn within(limits: Limits, file: &[u8], wanted: Wanted) -> Self {
        let (mut parts, mut bytes, mut summary) = (Vec::new(), Vec::new(), None);
        walk(file.to_vec().into(), &std::env::temp_dir(), limits, wanted, &mut |event| {
            match event {
                Event::Bytes(chunk) => bytes.extend_from_slice(&chunk),
                Event::Part(part) => parts.push((part, std::mem::take(&mut bytes))),
                Event::Done(done) => summary = Some(done),
            }
            Ok(())
        })
        .unwrap();
        Self { parts, summary: summary.expect("a walk ends with its summary") }
    }

    /// The different reasons why something was not read.
    pub fn unread(&self) -> Vec<Unread> {
        let mut reasons: Vec<_> =
            self.parts.iter().filter_map(|(part, _)| part.unread).chain(self.summary.unread).collect();
        reasons.sort_by_key(|&reason| reason as u8);
        reasons.dedup();
        reasons
    }

    pub fn handed_back(&self) -> impl Iterator<Item = &[u8]> {
        self.parts.iter().map(|(_, bytes)| &bytes[..]).filter(|bytes| !bytes.is_empty())
    }

    pub fn hands_back(&self, content: &[u8]) -> bool {
        self.handed_back().any(|bytes| bytes == content)
    }

    pub fn paths(&self) -> Vec<&str> {
        self.parts.iter().map(|(part, _)| &*part.path).collect()
    }
}
