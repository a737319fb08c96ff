//! Containers that clamd opens and the walk does not, or only in part. Their headers can show that clamd will fail too.

mod cab;
mod iso;
mod rtf;
mod tnef;
mod xar;

use memchr::memmem;

use crate::blob::{Blob, Fields};
use crate::container::Container;
use crate::found::{Stop, Unread};

pub const CAB: &[u8] = b"MSCF\0\0\0\0";
pub const ARJ: &[u8] = b"\x60\xea";
/// The first volume descriptor of an ISO 9660 disc.
pub const ISO: &[u8] = b"\x01CD001\x01";

/// Magic numbers, each with its offset.
const OPAQUE: &[(usize, &[u8])] = &[
    // CHM, OneNote
    (0, b"ITSF"),
    (0, b"\xe4\x52\x5c\x7b\x8c\xd8\xa7\x4d"),
    // Flash
    (0, b"CWS"),
    (0, b"ZWS"),
    (0, b"HWP Document File"),
    // Microsoft's compress, Symbian's installer, CryptFF
    (0, b"SZDD"),
    (8, b"\x19\x04\0\x10"),
    (0, b"\x7a\x1a\x20\x10"),
    (0, b"\xb6\xb9\xac\xae\xfe\xff\xff\xff"),
    (0, b"(This file must be converted with BinHex"),
];

/// What shows that a Windows program is an installer that clamd opens: NSIS, AutoIt and InstallShield.
const INSTALLERS: [&[u8]; 3] = [b"NullsoftInst", b"AU3!EA0", b"InstallShield"];

/// By these clamd knows a web page.
const HTML_TAGS: &str = "<html <!doctype <head <href <script <object <iframe <table <img <a";

/// Looks at a part by how it starts.
pub fn note(container: &mut Container, blob: &Blob, head: &[u8]) -> Result<(), Stop> {
    // A disc's first 32 KiB can be anything, another container too.
    if head.has(32_769, b"CD001") {
        iso::read(container, blob)?;
    }
    let why = if head.starts_with(b"MSCF\0") {
        return cab::read(container, blob);
    } else if head.starts_with(b"{\\rt") {
        return rtf::read(container, blob);
    } else if head.starts_with(tnef::MAGIC) {
        return tnef::read(container, blob);
    } else if head.starts_with(b"xar!\0") {
        container.report.opaque = true;
        return xar::read(container, blob, head);
    } else if let Some(method) = lha_method(head) {
        let is_known =
            ["lh0", "lh1", "lh4", "lh5", "lh6", "lh7", "lhd", "lhx", "lz4", "lz5", "lzs", "pm0"].contains(&method);
        (!is_known || head.le_at(7, 4) > blob.len()).then_some(Unread::UnsupportedContainer)
    } else if arj_header(blob, 0).is_some() {
        arj(container, blob)?
    } else {
        container.report.opaque |= OPAQUE.iter().any(|(at, magic)| head.has(*at, magic)) || may_carry_files(blob, head);
        return Ok(());
    };
    container.report.opaque = true;
    why.into_iter().for_each(|why| container.hold(why));
    Ok(())
}

/// Looks at a CAB, ARJ or ISO amid other bytes, where clamd finds it too.
pub fn note_amid(container: &mut Container, blob: &Blob, head: &[u8], is_copy: bool) -> Result<(), Stop> {
    container.report.opaque |= head.starts_with(ISO) && blob.has(2049, b"CD001");
    let is_cab = head.starts_with(CAB)
        && head.has(24, b"\x03\x01")
        && head.le_at(8, 4) <= blob.len()
        && head.le_at(16, 4) < head.le_at(8, 4);
    if is_cab {
        container.second_reading(is_copy, |container| cab::read(container, blob))?;
        container.remember(blob)?;
    } else if !is_copy && arj_header(blob, 0).is_some() {
        container.report.opaque = true;
        arj(container, blob)?.into_iter().for_each(|why| container.hold(why));
    }
    Ok(())
}

/// Programs, web pages and Hangul's XML are containers only if they have the mark of a file inside.
fn may_carry_files(blob: &Blob, head: &[u8]) -> bool {
    let has = |mark: &[u8]| blob.find(mark).next().is_some();
    let start = head[..head.len().min(1024)].to_ascii_lowercase();
    let has_tag = |tag: &[u8]| memmem::find(&start, tag).is_some();
    let is_page = HTML_TAGS.split(' ').any(|tag| has_tag(tag.as_bytes()));
    (head.starts_with(b"MZ") && INSTALLERS.into_iter().any(has))
        || (is_page && (has(b"data:") || has(b"DATA:")))
        || has_tag(b"<hwpml")
}

fn lha_method(head: &[u8]) -> Option<&str> {
    let [b'-', method @ .., b'-'] = head.get(2..7)? else { return None };
    let is_lha =
        matches!(method, [b'l', b'h' | b'z', _] | [b'p', b'm', _]) && head.get(20).is_some_and(|&level| level <= 3);
    str::from_utf8(method).ok().filter(|_| is_lha)
}

/// clamd has no alert for an ARJ member with a password.
fn arj(container: &mut Container, blob: &Blob) -> Result<Option<Unread>, Stop> {
    let mut at = 0;
    while let Some(header) = arj_header(blob, at) {
        let is_member = at > 0;
        if is_member && header[4] & 1 != 0 {
            return Ok(Some(Unread::Encrypted));
        }
        at += 8 + header.len() as u64;
        while let extension @ 1.. = blob.get(at, 2).le_at(0, 2) {
            container.walk.spend(16)?;
            at += 6 + extension;
        }
        container.walk.spend(header.len() as u64)?;
        at += 2 + if is_member { header.le_at(12, 4) } else { 0 };
    }
    Ok(None)
}

fn arj_header(blob: &Blob, at: u64) -> Option<bytes::Bytes> {
    let len = blob.exactly(at, 4).filter(|start| start.starts_with(ARJ))?.le_at(2, 2) as usize;
    let header = blob.exactly(at + 4, Some(len).filter(|len| (30..=2600).contains(len))? + 4)?;
    (u64::from(crc32fast::hash(&header[..len])) == header.le_at(len, 4)).then(|| header.slice(..len))
}
