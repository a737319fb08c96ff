//! What clamd reads of a file, and where it takes one for something else and so reads less than it could.

use memchr::memmem;

use crate::blob::Fields;

/// clamd reports a lack of memory or room for the file that it was given, but answers OK if a member met it.
/// A part above this size therefore always goes by itself.
pub const LARGE: u64 = 8 << 20;

/// Put before bytes that clamd ignores. It is longer than the reach of any of their magic numbers.
pub const PADDING: &[u8] = &[b'\n'; 160];

/// MP3, Ogg, RealMedia, MPEG, SQLite with its journals, SIP logs and Symantec's data files.
const IGNORED: [&[u8]; 12] = [
    b"ID3",
    b"\xff\xfb\x90",
    b"OggS",
    b".RMF",
    b"\0\0\x01\xb3",
    b"\0\0\x01\xba",
    b"SQLite format 3",
    b"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7",
    b"\x37\x7f\x06\x82",
    b"\x37\x7f\x06\x83",
    b"SIP-HIT (SIP/H",
    b"SYMC\x01\0",
];

/// Whether clamd reads nothing of a file that starts with `head`.
pub fn ignores(head: &[u8]) -> bool {
    let is_pdf_image = memmem::find(&head[..head.len().min(PADDING.len())], b"/RGB\nID\n\xff\xff\xff\xff").is_some();
    is_pdf_image || IGNORED.iter().any(|magic| head.starts_with(magic))
}

/// Whether `head` has the mark of a disk or of Hangul's embedded OLE2, which clamd may believe over its first bytes.
pub fn may_mistake(head: &[u8]) -> bool {
    head.has(512, b"EFI PART") || head.has(4, b"\xd0\xcf\x11\xe0")
}

/// clamd believes any magic number in a tar's first name before it looks for a tar. None starts like a plain name.
pub fn sees_a_tar(name: &[u8]) -> bool {
    let plain = name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-./\0".contains(byte));
    name.starts_with(b"./") || (plain && name.first().is_some_and(u8::is_ascii_lowercase))
}

/// A part up to this size costs clamd less than a scan's own setup, and so may share a [`bundle`].
pub const SMALL: usize = 16 << 10;

/// One file in which clamd reaches each of `parts`: a regular tar. An empty first member keeps a part's bytes from
/// where clamd looks for the mark of a disk.
pub fn bundle<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut archive = header("part", 0);
    for part in parts {
        archive.extend([&header("part", part.len() as u64), part, &padding(part.len() as u64)].concat());
    }
    archive.extend(END);
    archive
}

/// What goes before and after `size` bytes to make them the only file, of that name, in such a tar.
pub fn wrapping(name: &str, size: u64) -> [Vec<u8>; 2] {
    [[header("part", 0), header(name, size)].concat(), [&padding(size), &END[..]].concat()]
}

const END: [u8; 1024] = [0; 1024];

fn header(name: &str, size: u64) -> Vec<u8> {
    let mut header = tar::Header::new_ustar();
    header.set_entry_type(tar::EntryType::Regular);
    header.set_size(size);
    header.set_path(name).expect("a short name");
    header.set_cksum();
    header.as_bytes().into()
}

fn padding(size: u64) -> Vec<u8> {
    vec![0; (size.next_multiple_of(512) - size) as usize]
}
