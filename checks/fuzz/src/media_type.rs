//! Detection from a file's two ends agrees with detection from all of it.

use bytes::Bytes;
use file_format::FileFormat;
use lazaretto::scan::media_type::Ends;
use lazaretto::store::BLOCK;

/// Stands for so many zeros that a block is not kept, and what follows lies across the last two.
const GAP: &[u8] = b"<GAP>";
const FALLBACKS: [&str; 2] = ["application/octet-stream", "text/plain"];
const OUR_OWN: [&str; 4] = ["application/zip", "text/html", "text/xml", "image/svg+xml"];

fn detect(file: &Bytes) -> String {
    let mut ends = Ends::default();
    file.chunks(BLOCK as usize).for_each(|block| ends.add(file.slice_ref(block)));
    assert_eq!(ends.size(), file.len() as u64);
    ends.media_type()
}

pub fn detection(input: &[u8]) {
    let mut file = input.to_vec();
    if let Some(at) = input.windows(GAP.len()).position(|window| window == GAP) {
        let tail = &input[at + GAP.len()..];
        file = [&input[..at], &vec![0; 3 * BLOCK as usize - at - tail.len() / 2], tail].concat();
    }
    let file = Bytes::from(file);
    let found = detect(&file);

    // As the constraint on `files.media_type` and the header Content-Type need it.
    let is_plain = |part: &str| {
        !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_graphic() && !matches!(byte, b'A'..=b'Z' | b';'))
    };
    assert!(found.split_once('/').is_some_and(|(kind, name)| is_plain(kind) && is_plain(name)), "{found}");

    let from_all = FileFormat::from_bytes(&file);
    if FALLBACKS.contains(&from_all.media_type()) {
        assert!(FALLBACKS.contains(&&*found) || OUR_OWN.contains(&&*found), "{found}");
    } else if file.len() == input.len() || !FALLBACKS.contains(&&*found) && found != "application/zip" {
        // Only a structure that spans more than a block may be left unread.
        assert!(found.eq_ignore_ascii_case(from_all.media_type()), "{found} is {from_all:?}");
    }
    if file.starts_with(b"PK\x03\x04") {
        assert!(!FALLBACKS.contains(&&*found), "a ZIP passes as {found}");
    }
}
