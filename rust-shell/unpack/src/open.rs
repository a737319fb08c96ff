//! Picks the readers for a file or part by how it starts.

use crate::archives::{ar, cpio, lha, rar, seven_zip, tar, zip};
use crate::blob::{Blob, Fields};
use crate::codecs::Codec;
use crate::container::Container;
use crate::found::Stop;
use crate::search::search;
use crate::{documents, held, opaque, streams};

pub fn open(container: &mut Container, blob: &Blob, head: &[u8]) -> Result<(), Stop> {
    if let Some(why) = held::reason(blob, head) {
        container.hold(why);
    }
    opaque::note(container, blob, head)?;

    // A tar starts with a name, which can be any other format's magic number. Tools differ on which they believe.
    if tar::starts(head) {
        let end = tar::read(container, blob)?;
        container.second_reading(false, |container| read_by_magic(container, blob, head))?;
        return search(container, blob, end..blob.len());
    }
    container.mode.doubtful |= head.has(257, b"ustar");
    let end = read_by_magic(container, blob, head)?;
    opaque::page::read(container, blob, head)?;
    search(container, blob, end..blob.len())
}

/// Whether it starts as an archive or a packed stream.
pub fn is_archive(blob: &Blob, head: &[u8]) -> bool {
    [tar::starts, zip::starts, rar::starts, lha::starts].iter().any(|starts| starts(head))
        || [seven_zip::MAGIC, ar::MAGIC, opaque::CAB].iter().any(|magic| head.starts_with(magic))
        || cpio::starts(blob)
        || Codec::of(head).is_some()
}

/// Returns where the bytes that no reader has accounted for begin.
fn read_by_magic(container: &mut Container, blob: &Blob, head: &[u8]) -> Result<u64, Stop> {
    if zip::starts(head) {
        zip::read(container, blob)
    } else if head.starts_with(seven_zip::MAGIC) {
        seven_zip::read(container, blob)
    } else if rar::starts(head) {
        rar::read(container, blob)
    } else if head.starts_with(ar::MAGIC) {
        ar::read(container, blob)
    } else if cpio::starts(blob) {
        cpio::read(container, blob)
    } else if lha::starts(head) {
        lha::read(container, blob)
    } else if let Some(end) = streams::read(container, blob, head)? {
        Ok(end)
    } else {
        // A document does not say where it ends, and an archive may follow it or hide in it.
        documents::open(&mut blob.reader(), head, container).map(u64::from)
    }
}
