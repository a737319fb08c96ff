//! The unpacker's walk keeps to its limits, and the worker takes nothing from a report that breaks them.

use std::time::Duration;

use bytes::{Bytes, BytesMut};
use lazaretto_unpack::{Event, Limits, ReportParser, Wanted};
use sha2::{Digest, Sha256};

const LIMITS: Limits = Limits { parts: 50, depth: 5, bytes: 1 << 20, time: Duration::from_secs(60) };

/// As the constraint on `files.media_type` and the header Content-Type need it.
fn assert_is_type(name: &str) {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'A'..=b'Z' | b';');
    assert!(name.bytes().all(is_plain) && name.split_once('/').is_some_and(|(a, b)| !a.is_empty() && !b.is_empty()));
}

/// Every part that was taken out is handed back, with the size and digest that its report gives.
pub fn walk(input: &[u8]) {
    let (mut handed_back, mut parts, mut done) = (Vec::new(), 0, false);
    let mut check = |event| {
        assert!(!done);
        match event {
            Event::Bytes(bytes) => handed_back.extend(bytes),
            Event::Part(part) => {
                let bytes = std::mem::take(&mut handed_back);
                assert_eq!(bytes.len() as u64, part.size_bytes);
                assert!(part.unread.is_some() || part.sha256 == Some(hex::encode(Sha256::digest(bytes))));
                assert!(part.depth <= LIMITS.depth + 1 && !part.path.contains(char::is_control));
                parts += 1;
            }
            Event::Done(summary) => {
                assert_is_type(&summary.media_type);
                done = true;
            }
        }
        Ok(())
    };
    lazaretto_unpack::walk(Bytes::copy_from_slice(input), &std::env::temp_dir(), LIMITS, Wanted::All, &mut check)
        .unwrap();
    assert!(done && parts <= 2 * (LIMITS.parts + 1));
}

/// Whatever the parser accepts can be stored, and reads the same however it was cut into pieces.
pub fn report(input: &[u8]) {
    let read = |piece: usize| {
        let (mut parser, mut buffer, mut events) = (ReportParser::new(LIMITS, 100), BytesMut::new(), Vec::new());
        for bytes in input.chunks(piece) {
            buffer.extend_from_slice(bytes);
            while let Some(parsed) = parser.parse(&mut buffer).transpose() {
                let Ok(event) = parsed else { return events };
                events.push(event);
            }
        }
        events
    };
    let events = read(usize::MAX);
    assert_eq!(events, read(1));
    for event in events {
        match event {
            Event::Bytes(bytes) => assert!(!bytes.is_empty()),
            Event::Part(part) => assert!(!part.path.contains(char::is_control) && part.depth <= LIMITS.depth + 1),
            Event::Done(summary) => assert_is_type(&summary.media_type),
        }
    }
}
