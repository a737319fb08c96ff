//! ARJ. Its fastest method is left to clamd. The others are stored, or packed as LHA's `-lh6-`.

use std::io::{self, Write};

use bytes::Bytes;
use delharc::CompressionMethod::{Lh0, Lh6};
use delharc::decode::{Decoder, DecoderAny};

use crate::blob::{Blob, Fields};
use crate::container::{Container, Member, State};
use crate::found::{Stop, Unread};

pub const MAGIC: &[u8] = b"\x60\xea";

const FASTEST: u8 = 4;
const HAS_PASSWORD: u8 = 1;
const IN_SEVERAL_FILES: u8 = 4 | 8;

pub fn starts(blob: &Blob) -> bool {
    header(blob, 0).is_some()
}

pub fn read(container: &mut Container, blob: &Blob) -> Result<(), Stop> {
    let mut at = 0;
    while let Some(header) = header(blob, at) {
        let is_member = at > 0;
        at += 8 + header.len() as u64;
        while let extension @ 1.. = blob.get(at, 2).le_at(0, 2) {
            container.walk.spend(16)?;
            at += 6 + extension;
        }
        let packed = blob.slice(at + 2, if is_member { header.le_at(12, 4) } else { 0 });
        container.walk.spend(256 + header.len() as u64 + packed.len())?;
        at += 2 + packed.len();
        if !packed.is_empty() {
            member(container, &header, &packed)?;
        }
    }
    // Without the end mark, tools search on for another header.
    if at < blob.len() && !blob.has(at, b"\x60\xea\0\0") {
        container.damaged();
    }
    Ok(())
}

fn member(container: &mut Container, header: &[u8], packed: &Blob) -> Result<(), Stop> {
    let name = header.get(header[0].into()..).and_then(|rest| rest.split(|&byte| byte == 0).next());
    let name = String::from_utf8_lossy(name.unwrap_or_default());
    let method = match (header[4], header[5]) {
        (flags, _) if flags & HAS_PASSWORD != 0 => return container.hold_member(&name, Unread::Encrypted),
        (flags, method) if flags & IN_SEVERAL_FILES != 0 || method > FASTEST => {
            return container.hold_member(&name, Unread::UnsupportedContainer);
        }
        (_, FASTEST) => {
            container.report.opaque = true;
            return Ok(());
        }
        (_, 0) => Lh0,
        _ => Lh6,
    };
    let mut output = container.walk.output();
    let decoder = DecoderAny::new_from_compression(method, packed.reader());
    let whole = unpack(decoder, header.le_at(16, 4), &mut output).is_ok();
    let content = container.finish(&name, output)?;
    let is_right = whole && u64::from(content.crc32()) == header.le_at(20, 4);
    container.add(
        Member { state: if is_right { State::Verified } else { State::Damaged }, ..Member::named(&name) },
        &content,
    )
}

fn unpack(mut decoder: DecoderAny<impl io::Read>, size: u64, output: &mut impl Write) -> io::Result<()> {
    let mut buffer = [0; 4096];
    (0..size).step_by(buffer.len()).try_for_each(|at| {
        let chunk = &mut buffer[..(size - at).min(4096) as usize];
        decoder.fill_buffer(chunk)?;
        output.write_all(chunk)
    })
}

fn header(blob: &Blob, at: u64) -> Option<Bytes> {
    let len = blob.exactly(at, 4).filter(|start| start.starts_with(MAGIC))?.le_at(2, 2) as usize;
    let header = blob.exactly(at + 4, Some(len).filter(|len| (30..=2600).contains(len))? + 4)?;
    (u64::from(crc32fast::hash(&header[..len])) == header.le_at(len, 4)).then(|| header.slice(..len))
}
