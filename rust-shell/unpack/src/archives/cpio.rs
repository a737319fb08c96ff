//! cpio: the new and the old text headers, and the binary one in either byte order.

use super::number;
use crate::blob::{Blob, Fields};
use crate::container::{Container, Member};
use crate::found::Stop;

struct Entry {
    name: String,
    content: Blob,
    len: u64,
}

pub fn starts(blob: &Blob) -> bool {
    entry(blob).is_some()
}

pub fn read(container: &mut Container, blob: &Blob) -> Result<u64, Stop> {
    let mut at = 0;
    while let Some(entry) = entry(&blob.skip(at)) {
        container.walk.spend(64)?;
        if !entry.content.is_empty() {
            container.add_stored(Member::named(&entry.name), &entry.content)?;
        }
        at += entry.len;
    }
    Ok(at)
}

fn entry(blob: &Blob) -> Option<Entry> {
    let header = blob.get(0, 110);
    let text = |at: usize, len: usize, radix| number(header.get(at..at + len)?, radix);
    let (name_at, name_len, size, align) = if header.starts_with(b"070701") || header.starts_with(b"070702") {
        (110, text(94, 8, 16)?, text(54, 8, 16)?, 4)
    } else if header.starts_with(b"070707") {
        (76, text(59, 6, 8)?, text(65, 11, 8)?, 1)
    } else {
        let word = |at| if header.starts_with(b"\xc7") { header.le_at(at, 2) } else { header.be_at(at, 2) };
        (word(0) == 0o070707).then(|| (26, word(20), word(22) << 16 | word(24), 2))?
    };
    // The binary magic number is short, so the name has to bear it out: one NUL, at its end.
    let name = blob.exactly(name_at, Some(name_len as usize).filter(|len| (2..=4096).contains(len))?)?;
    if name[0] == 0 || !name.ends_with(b"\0") || (align == 2 && name[..name.len() - 1].iter().any(|&byte| byte < b' '))
    {
        return None;
    }
    let start = (name_at + name_len).next_multiple_of(align);
    let len = (start + size).next_multiple_of(align);
    Some(Entry { name: blob.name(name_at, name_len), content: blob.slice(start, size), len })
}
