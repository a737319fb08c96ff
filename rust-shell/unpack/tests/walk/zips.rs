//! ZIPs that can be read in more than one way.

use lazaretto_unpack::{Unread, Wanted};

use crate::pack::{text, zipped};
use crate::report::Report;

pub const LOCAL: &[u8] = b"PK\x03\x04";
pub const ENTRY: &[u8] = b"PK\x01\x02";
pub const END: &[u8] = b"PK\x05\x06";

/// The kind of header, an offset in it, and what to write there.
pub type Lie = (&'static [u8], usize, &'static [u8]);

/// After each of these, some tool still takes the member out.
pub const LIES: &[Lie] = &[
    // The method, the checksum, and the sizes
    (LOCAL, 8, &[0]),
    (ENTRY, 10, &[0]),
    (LOCAL, 14, &[1; 4]),
    (ENTRY, 16, &[1; 4]),
    (LOCAL, 18, &[0; 8]),
    (ENTRY, 20, &[0; 8]),
    (LOCAL, 22, &[9, 0, 0, 0]),
    (ENTRY, 24, &[9, 0, 0, 0]),
    // The directory does not list the member, or is not where it is said to be.
    (ENTRY, 42, &[0; 4]),
    (END, 8, &[1, 0, 1, 0]),
    (END, 16, &[0; 4]),
];

/// A ZIP whose last header of some kind lies about `content`.
pub fn lying((header, at, value): Lie, content: &[u8]) -> Vec<u8> {
    let mut archive = zipped(&[("first", &text(0)), ("last", content)]);
    let start = memchr::memmem::rfind(&archive, header).unwrap() + at;
    archive[start..start + value.len()].copy_from_slice(value);
    archive
}

#[test]
fn a_member_is_handed_back_whichever_header_lies() {
    for &lie in LIES {
        let report = Report::of(&lying(lie, &text(1)), Wanted::Doubtful);
        assert!(report.hands_back(&text(1)), "{lie:?}");
        assert_eq!(report.unread(), [], "{lie:?}");
    }
}

#[test]
fn a_member_is_read_and_held_if_one_header_says_that_it_cannot_be() {
    let lies: [(Lie, _); 4] = [
        ((LOCAL, 6, &[1]), Unread::Encrypted),
        ((ENTRY, 8, &[1]), Unread::Encrypted),
        ((LOCAL, 8, &[96]), Unread::UnsupportedContainer),
        ((ENTRY, 10, &[96]), Unread::UnsupportedContainer),
    ];
    for (lie, why) in lies {
        let report = Report::of(&lying(lie, &text(1)), Wanted::Doubtful);
        assert!(report.hands_back(&text(1)), "{lie:?}");
        assert_eq!(report.unread(), [why], "{lie:?}");
    }
}

#[test]
fn the_structure_of_a_document_is_not_listed() {
    let members: [(&str, &[u8]); 2] = [("[Content_Types].xml", b"<Types/>"), ("word/embeddings/a.xml", b"<a/>")];
    let report = Report::of(&zipped(&members), Wanted::Doubtful);
    assert_eq!(report.parts.iter().map(|(part, _)| part.listed).collect::<Vec<_>>(), [false, true]);
}
