//! The files that the directory of a Windows help file lists. clamd may find more.

use std::io::{self, Write};

use super::lzx;
use crate::blob::{Blob, Fields};
use crate::container::{Container, Member};
use crate::found::Stop;

const FRAME: u64 = 32 << 10;

struct Entry {
    name: String,
    is_packed: bool,
    start: u64,
    size: u64,
}

pub fn read(container: &mut Container, blob: &Blob, head: &[u8]) -> Result<(), Stop> {
    let (at, len) = (head.le_at(72, 8), head.le_at(80, 8));
    let stored = blob.skip(if head.le_at(4, 4) < 3 { at.saturating_add(len) } else { head.le_at(88, 8) });
    let entries = entries(container, &blob.slice(at, len))?;
    let special = |end: &str| {
        let entry = entries.iter().find(|entry| entry.name.starts_with("::") && entry.name.ends_with(end));
        entry.map_or(blob.slice(0, 0), |entry| stored.slice(entry.start, entry.size))
    };
    let (mut output, packed) = (container.walk.output(), special("/MSCompressed/Content"));
    container.walk.spend(packed.len())?;
    // What a failure leaves out shows below, as a file that is cut short.
    let _ = unpack(&packed, &special("/MSCompressed/ControlData").get(0, 20), &special("/ResetTable"), &mut output);
    let unpacked = container.finish("content", output)?;
    if entries.is_empty() {
        container.damaged();
    }
    for entry in entries.iter().filter(|entry| entry.size > 0 && !entry.name.starts_with("::DataSpace/")) {
        let content = if entry.is_packed { &unpacked } else { &stored }.slice(entry.start, entry.size);
        let name = entry.name.trim_start_matches('/');
        container.add_stored(Member { listed: !name.starts_with(['#', '$']), ..Member::named(name) }, &content)?;
        if content.len() < entry.size {
            container.damaged();
        }
    }
    Ok(())
}

/// Takes every chunk of the listing, whether or not another links to it.
fn entries(container: &mut Container, directory: &Blob) -> Result<Vec<Entry>, Stop> {
    let (header, mut entries) = (directory.get(0, 20), Vec::new());
    let size = header.le_at(16, 4).clamp(32, 1 << 20) as usize;
    for at in (header.le_at(8, 4)..directory.len()).step_by(size) {
        let chunk = directory.get(at, size);
        let listing = chunk.get(20..size.saturating_sub(chunk.le_at(4, 4) as usize));
        let mut rest = listing.filter(|_| chunk.starts_with(b"PMGL")).unwrap_or_default();
        while let Some(entry) = entry(&mut rest) {
            entries.push(entry);
        }
        // Folders are not parts, but they take memory here.
        if entries.len() / 4 > container.walk.limits.parts as usize {
            return Err(Stop);
        }
    }
    Ok(entries)
}

fn entry(rest: &mut &[u8]) -> Option<Entry> {
    let len = number(rest)? as usize;
    let name = String::from_utf8_lossy(rest.split_off(..len)?).into_owned();
    Some(Entry { name, is_packed: number(rest)? != 0, start: number(rest)?, size: number(rest)? })
}

/// Seven bits to a byte. The eighth says that another follows.
fn number(rest: &mut &[u8]) -> Option<u64> {
    let digits = rest.split_off(..=rest.iter().position(|&byte| byte < 0x80)?)?;
    Some(digits.iter().fold(0, |sum, &byte| sum << 7 | u64::from(byte & 0x7f)))
}

/// `table` says where each frame starts, and `control` how often the decoder starts afresh.
fn unpack(packed: &Blob, control: &[u8], table: &Blob, output: &mut impl Write) -> io::Result<()> {
    let unit = if control.le_at(8, 4) == 2 { FRAME } else { 1 };
    let (interval, window) = (control.le_at(12, 4) * unit / FRAME, control.le_at(16, 4) * unit);
    let (header, mut decoder) = (table.get(0, 24), lzx(window.trailing_zeros().into())?);
    let start = |frame| table.exactly(header.le_at(12, 4) + 8 * frame, 8).map_or(packed.len(), |at| at.le_at(0, 8));
    for frame in 0..header.le_at(16, 8).div_ceil(FRAME) {
        if frame > 0 && frame.is_multiple_of(interval) {
            decoder.reset();
        }
        let bytes = packed.get(start(frame), start(frame + 1).wrapping_sub(start(frame)).min(2 * FRAME) as usize);
        output.write_all(decoder.decompress_next(&bytes, FRAME as usize).map_err(io::Error::other)?)?;
    }
    Ok(())
}
