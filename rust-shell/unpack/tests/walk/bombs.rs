//! Files that are made to exhaust a walk.

use std::time::Duration;

use lazaretto_unpack::{Limits, Unread, Wanted};

use crate::pack::{gzipped, noise, pack, text, zipped};
use crate::report::{LIMITS, Report};
use crate::zips::{END, ENTRY};

const SMALL: Limits = Limits { parts: 50, depth: 5, bytes: 1 << 20, ..LIMITS };

#[track_caller]
fn assert_exceeds(limits: Limits, file: &[u8]) -> Report {
    let report = Report::within(limits, file, Wanted::All);
    assert_eq!(report.unread(), [Unread::ScanLimitsExceeded]);
    assert!(report.parts.len() <= limits.parts as usize);
    assert!(report.handed_back().map(|bytes| bytes.len() as u64).sum::<u64>() <= limits.bytes);
    report
}

#[test]
fn size_is_limited_in_every_format() {
    let scripts =
        ["zip $OUT last", "7z a -t7z $OUT last", "gzip < last > $OUT", "bzip2 < last > $OUT", "xz -0 < last > $OUT"];
    for script in
        scripts.into_iter().chain(["zstd < last > $OUT", "lz4 < last > $OUT", "truncate -s 9M a; tar cSf $OUT a"])
    {
        assert_exceeds(SMALL, &pack(("a.bomb", script), &vec![0; 2 << 20]));
    }
}

#[test]
fn size_is_the_sum_of_all_parts() {
    let members = [("zeros", &[0; 300 << 10][..]); 4];
    assert_eq!(Report::within(SMALL, &zipped(&members[..3]), Wanted::All).unread(), []);
    assert_exceeds(SMALL, &zipped(&members));
}

#[test]
fn a_part_beside_bombs_is_still_read() {
    let bombs = [2, 3].map(|mebibytes| gzipped(&vec![0; mebibytes << 20]));
    let report = assert_exceeds(SMALL, &zipped(&[("a.gz", &bombs[0]), ("b.gz", &bombs[1]), ("beside", &text(1))]));
    assert!(report.hands_back(&text(1)));
}

#[test]
fn depth_is_limited_and_the_rest_is_still_read() {
    let nested = |depth| (0..depth).fold(text(1), |inner, _| gzipped(&inner));
    assert_eq!(Report::within(SMALL, &nested(5), Wanted::All).unread(), []);
    assert!(assert_exceeds(SMALL, &zipped(&[("deep", &nested(5)), ("beside", &text(2))])).hands_back(&text(2)));
}

#[test]
fn the_number_of_parts_is_limited() {
    let members = [("page", &b"a page"[..]); 51];
    assert_eq!(Report::within(SMALL, &zipped(&members[..50]), Wanted::All).unread(), []);
    assert_exceeds(SMALL, &zipped(&members));
}

#[test]
fn time_is_limited() {
    assert_exceeds(Limits { time: Duration::ZERO, ..LIMITS }, &zipped(&[("page", &text(1))]));
}

#[test]
fn overlapping_members_are_not_unpacked() {
    let archive = zipped(&[("noise", &noise(50_000))]);
    let [entry, end] = [ENTRY, END].map(|header| memchr::memmem::rfind(&archive, header).unwrap());
    let directory = archive[entry..end].repeat(100);
    let mut bomb = [&archive[..entry], &directory, &archive[end..]].concat();
    let at = bomb.len() - 10;
    bomb[at..at + 4].copy_from_slice(&(directory.len() as u32).to_le_bytes());
    assert_eq!(assert_exceeds(LIMITS, &bomb).parts.len(), 0);
}

#[test]
fn a_file_that_unpacks_to_itself_ends_at_once() {
    // Two deflate blocks of five bytes each: one passes the next 20 bytes on, and one repeats the last 20.
    let (pass, repeat) = (&b"\0\x14\0\xeb\xff"[..], &b"\x42\x88\x21\xc4\0"[..]);
    let header = &b"\x1f\x8b\x08\x08\0\0\0\0\0\0self\0"[..];
    let report =
        assert_exceeds(LIMITS, &[[header, pass].concat().repeat(2), [repeat, pass].concat().repeat(4)].concat());
    assert_eq!(report.parts.len(), 2);
}

#[test]
fn false_starts_that_each_read_far_are_limited() {
    // Each header has a name that runs to the end of the file.
    assert_exceeds(LIMITS, &[noise(9), b"\x1f\x8b\x08\x08".repeat(100_000)].concat());
}
