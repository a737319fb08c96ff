//! A ZIP describes each member twice: in a local header before its bytes, and in the directory at the end.
//! The zip crate keeps only one account of each, so both are read here.

use std::ops::Range;

use crate::blob::{Blob, Fields};
use crate::container::Container;
use crate::found::Stop;

pub const LOCAL: &[u8] = b"PK\x03\x04";
pub const ENTRY: &[u8] = b"PK\x01\x02";
pub const END: &[u8] = b"PK\x05\x06";
pub const DESCRIPTOR: &[u8] = b"PK\x07\x08";
const END64: &[u8] = b"PK\x06\x06";
const LOCATOR64: &[u8] = b"PK\x06\x07";

pub const AES: u64 = 99;
pub const AES_FIELD: u64 = 0x9901;

/// Stands in a field whose value is in the ZIP64 extra field.
const ELSEWHERE: u64 = u32::MAX as u64;

/// One account of a member.
#[derive(Clone)]
pub struct Header {
    pub name: String,
    pub flags: u64,
    pub method: u64,
    pub time: u64,
    pub crc: u64,
    pub packed: u64,
    pub size: u64,
    pub zip64: bool,
    /// For WinZip's AES: its version, the strength of the key, and the real method.
    pub aes: Option<[u64; 3]>,
    /// Where the local header is.
    pub offset: u64,
    /// The length of this header, with its name and extra field.
    pub len: u64,
}

impl Header {
    pub fn local(blob: &Blob, at: u64) -> Option<Self> {
        let fixed = blob.exactly(at, 30).filter(|fixed| fixed.starts_with(LOCAL))?;
        Some(Self { offset: at, ..Self::parse(blob, at + 30, &fixed[6..], 0, 30) })
    }

    fn entry(blob: &Blob, at: u64) -> Option<Self> {
        let fixed = blob.exactly(at, 46).filter(|fixed| fixed.starts_with(ENTRY))?;
        Some(Self::parse(blob, at + 46, &fixed[8..], fixed.le_at(42, 4), 46 + fixed.le_at(32, 2)))
    }

    /// `fields` start at the flags, from where the two kinds of header are alike.
    fn parse(blob: &Blob, name_at: u64, fields: &[u8], offset: u64, other_len: u64) -> Self {
        let (name_len, extra_len) = (fields.le_at(20, 2), fields.le_at(22, 2));
        let mut wide = [fields.le_at(16, 4), fields.le_at(12, 4), offset];
        let zip64 = wide.contains(&ELSEWHERE);
        let extra_field = |id| {
            let (extra, mut at) = (blob.get(name_at + name_len, extra_len as usize), 0);
            while at < extra.len() && extra.le_at(at, 2) != id {
                at += 4 + extra.le_at(at + 2, 2) as usize;
            }
            (extra, at)
        };
        if zip64 {
            let (extra, at) = extra_field(1);
            for (index, field) in wide.iter_mut().filter(|field| **field == ELSEWHERE).enumerate() {
                *field = extra.le_at(at + 4 + 8 * index, 8);
            }
        }
        let [size, packed, offset] = wide;
        let (flags, method, crc) = (fields.le_at(0, 2), fields.le_at(2, 2), fields.le_at(8, 4));
        let aes = (method == AES).then(|| extra_field(AES_FIELD));
        let aes = aes.map(|(extra, at)| [extra.le_at(at + 4, 2), extra.le_at(at + 8, 1), extra.le_at(at + 9, 2)]);
        let (name, time) = (blob.name(name_at, name_len), fields.le_at(4, 2));
        let len = other_len + name_len + extra_len;
        Self { name, flags, method, time, crc, packed, size, zip64, aes, offset, len }
    }

    /// Where a local header's member starts.
    pub fn data(&self) -> u64 {
        self.offset + self.len
    }

    pub fn is_encrypted(&self) -> bool {
        self.flags & 0x2041 != 0 || self.method == AES
    }

    /// Whether the sizes follow the member's bytes, in a descriptor.
    pub fn is_streamed(&self) -> bool {
        self.flags & 8 != 0
    }
}

pub struct Directory {
    /// By offset, each with its local header if that is there.
    pub entries: Vec<(Header, Option<Header>)>,
    /// The entries and the end record, without its comment.
    pub range: Range<u64>,
    /// Where the comment ends.
    pub end: u64,
    /// Other files hold the rest of the archive.
    pub is_split: bool,
    /// The end record is right, ends the blob and needs no ZIP64.
    pub is_regular: bool,
}

impl Directory {
    /// Reads the directory whose end record is at `at`.
    pub fn ending_at(container: &mut Container, blob: &Blob, at: u64) -> Result<Option<Self>, Stop> {
        container.walk.spend(64)?;
        let Some(record) = blob.exactly(at, 22) else { return Ok(None) };
        let (mut disk, mut size, mut offset, mut after) =
            (record.le_at(4, 2), record.le_at(12, 4), record.le_at(16, 4), at);
        if at >= 76 && blob.has(at - 20, LOCATOR64) {
            let places = [at - 76, blob.get(at - 12, 8).le_at(0, 8)];
            if let Some(place) = places.into_iter().find(|&place| place < at && blob.has(place, END64)) {
                let wide = blob.get(place, 56);
                (disk, size, offset, after) = (wide.le_at(16, 4), wide.le_at(40, 8), wide.le_at(48, 8), place);
            }
        }
        // Some tools count back from the end record and shift every offset to fit. Others believe the offset.
        let mut starts: Vec<_> = after.checked_sub(size).into_iter().chain([offset]).collect();
        starts.dedup();
        starts.retain(|&start| start < after && blob.has(start, ENTRY));
        let Some(&first) = starts.first() else { return Ok(None) };

        let mut entries = Vec::new();
        let mut next = first;
        for &start in &starts {
            next = start;
            while let Some(mut entry) = Header::entry(blob, next).filter(|_| next < after) {
                next += entry.len;
                let shifted = entry.offset.wrapping_add(start).wrapping_sub(offset);
                let local = Header::local(blob, shifted).or_else(|| Header::local(blob, entry.offset));
                entry.offset = local.as_ref().map_or(shifted, |local| local.offset);
                container.walk.spend(entry.len + local.as_ref().map_or(0, |local| local.len))?;
                entries.push((entry, local));
                // Folders are not parts, but they take memory here.
                if entries.len() / 4 > container.walk.limits.parts as usize {
                    return Err(Stop);
                }
            }
        }
        entries.sort_by_key(|(entry, _)| entry.offset);
        let comment = blob.get(at + 22, record.le_at(20, 2) as usize);
        let end = at + 22 + comment.len() as u64;
        let count = entries.len() as u64;
        let is_regular = starts == [offset]
            && (record.le_at(4, 4), record.le_at(8, 2), record.le_at(10, 2)) == (0, count, count)
            && (after, next, offset + size) == (at, at, at)
            && at + 22 + record.le_at(20, 2) == blob.len()
            && memchr::memmem::find(&comment, END).is_none();
        Ok(Some(Self {
            entries,
            range: if next == after { first } else { after }..at + 22,
            end,
            is_split: disk != 0,
            is_regular,
        }))
    }
}
