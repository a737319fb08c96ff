//! Containers in which clamd may find parts that the walk does not. Where that can be so, the container is *opaque*.

mod arj;
mod cab;
mod chm;
mod iso;
mod one_note;
pub mod page;
mod rtf;
mod tnef;
mod xar;

use std::io;

use lzxd::Lzxd;
use memchr::memmem;

use crate::blob::{Blob, Fields};
use crate::container::Container;
use crate::found::Stop;

pub const CAB: &[u8] = b"MSCF\0\0\0\0";
pub const ARJ: &[u8] = arj::MAGIC;
/// The first volume descriptor of an ISO 9660 disc.
pub const ISO: &[u8] = b"\x01CD001\x01";

/// Magic numbers, each with its offset.
const OPAQUE: &[(usize, &[u8])] = &[
    // CHM of an unknown version
    (0, b"ITSF"),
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

/// Looks at a part by how it starts.
pub fn note(container: &mut Container, blob: &Blob, head: &[u8]) -> Result<(), Stop> {
    // A disc's first 32 KiB can be anything, another container too.
    if head.has(32_769, b"CD001") {
        iso::read(container, blob)?;
    }
    if head.starts_with(b"MSCF\0") {
        cab::read(container, blob)
    } else if head.starts_with(b"{\\rt") {
        rtf::read(container, blob)
    } else if head.starts_with(tnef::MAGIC) {
        tnef::read(container, blob)
    } else if head.starts_with(b"xar!\0") {
        xar::read(container, blob, head)
    } else if head.starts_with(b"ITSF") && head.has(5, b"\0\0\0") {
        container.report.opaque = true;
        chm::read(container, blob, head)
    } else if head.starts_with(one_note::MAGIC) {
        container.report.opaque = true;
        one_note::read(container, blob)
    } else if arj::starts(blob) {
        arj::read(container, blob)
    } else {
        container.report.opaque |= OPAQUE.iter().any(|(at, magic)| head.has(*at, magic)) || may_carry_files(blob, head);
        Ok(())
    }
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
    } else if arj::starts(blob) {
        container.second_reading(is_copy, |container| arj::read(container, blob))?;
    }
    Ok(())
}

/// Programs and Hangul's XML are containers only if they have the mark of a file inside.
fn may_carry_files(blob: &Blob, head: &[u8]) -> bool {
    (head.starts_with(b"MZ") && INSTALLERS.into_iter().any(|mark| blob.find(mark).next().is_some()))
        || memmem::find(&head[..head.len().min(1024)].to_ascii_lowercase(), b"<hwpml").is_some()
}

/// The decoder of CAB and CHM, for a window of two to the power of `bits`.
fn lzx(bits: u64) -> io::Result<Lzxd> {
    use lzxd::WindowSize::{KB32, KB64, KB128, KB256, KB512, MB1, MB2};
    let window = [KB32, KB64, KB128, KB256, KB512, MB1, MB2].into_iter().nth(bits.wrapping_sub(15) as usize);
    Ok(Lzxd::new(window.ok_or(io::ErrorKind::InvalidData)?))
}
