//! Microsoft's cabinets. A folder is stored, or packed with MSZIP or LZX.

use std::io::{self, Write};

use flate2::{Decompress, FlushDecompress};

use super::lzx;
use crate::blob::{Blob, Fields};
use crate::container::{Container, Member};
use crate::found::Stop;

const STORED: u64 = 0;
const MSZIP: u64 = 1;
const LZX: u64 = 3;

/// A block unpacks to at most this, and may refer to as much before it.
const WINDOW: usize = 32 << 10;

pub fn read(container: &mut Container, blob: &Blob) -> Result<(), Stop> {
    let header = blob.get(0, 40);
    let (folders, flags) = (header.le_at(26, 2), header.le_at(30, 2));
    let reserved = |at, width| if flags & 4 == 0 { 0 } else { header.le_at(at, width) };
    let first_folder = if flags & 4 == 0 { 36 } else { 40 + reserved(36, 2) };
    let mut files = files(container, blob, &header)?;
    // Nothing comes out of a cabinet that is cut short or that continues in another file.
    if flags & 3 != 0 || header.le_at(8, 4) > blob.len() || folders == 0 || files.is_empty() {
        container.damaged();
        return Ok(());
    }
    files.sort_by_key(|file| file.folder);
    for files in files.chunk_by(|a, b| a.folder == b.folder) {
        let folder = blob.get(first_folder + files[0].folder * (8 + reserved(38, 1)), 8);
        let (blocks, method) = (blob.skip(folder.le_at(0, 4)), folder.le_at(6, 2) & 15);
        if files[0].folder >= folders || blocks.is_empty() || !matches!(method, STORED | MSZIP | LZX) {
            container.damaged();
            continue;
        }
        // LZX has no checksum of what comes out, and its decoders differ in how they restore a program's calls.
        container.report.opaque |= method == LZX;
        let (mut input, mut output) = (blocks.reader(), container.walk.output());
        let whole = unpack(&mut input, &mut output, &folder, reserved(39, 1)).is_ok();
        container.walk.spend(WINDOW as u64 + input.position())?;
        let content = container.finish(&files[0].name, output)?;
        for file in files {
            container.add_stored(Member::named(&file.name), &content.slice(file.start, file.size))?;
        }
        if !whole {
            container.damaged();
        }
    }
    Ok(())
}

struct File {
    name: String,
    folder: u64,
    start: u64,
    size: u64,
}

fn files(container: &mut Container, blob: &Blob, header: &[u8]) -> Result<Vec<File>, Stop> {
    let (mut at, mut files) = (header.le_at(16, 4), Vec::new());
    for _ in 0..header.le_at(28, 2) {
        let entry = blob.get(at, 16 + 1024);
        let Some(len) = entry.get(16..).and_then(|name| memchr::memchr(0, name)) else { return Ok(Vec::new()) };
        container.walk.spend(16 + len as u64)?;
        let name = blob.name(at + 16, len as u64);
        files.push(File { name, folder: entry.le_at(8, 2), start: entry.le_at(4, 4), size: entry.le_at(0, 4) });
        at += 17 + len as u64;
    }
    Ok(files)
}

fn unpack(input: &mut impl io::Read, output: &mut impl Write, folder: &[u8], reserved: u64) -> io::Result<()> {
    let (blocks, method) = (folder.le_at(4, 2), folder.le_at(6, 2) & 15);
    let mut lzx = (method == LZX).then(|| lzx(folder.le_at(7, 1) & 31)).transpose()?;
    let (mut header, mut packed, mut window) = (vec![0; 8 + reserved as usize], Vec::new(), Vec::new());
    let mut inflater = Decompress::new(false);
    for _ in 0..blocks {
        input.read_exact(&mut header)?;
        packed.resize(header.le_at(4, 2) as usize, 0);
        input.read_exact(&mut packed)?;
        if method == STORED {
            output.write_all(&packed)?;
            continue;
        }
        if let Some(lzx) = &mut lzx {
            output.write_all(lzx.decompress_next(&packed, header.le_at(6, 2) as usize).map_err(io::Error::other)?)?;
            continue;
        }
        let deflated = packed.strip_prefix(b"CK").ok_or(io::ErrorKind::InvalidData)?;
        inflater.reset(false);
        inflater.set_dictionary(&window)?;
        let mut block = Vec::with_capacity(2 * WINDOW);
        inflater.decompress_vec(deflated, &mut block, FlushDecompress::Sync)?;
        output.write_all(&block)?;
        if block.len() as u64 != header.le_at(6, 2) {
            return Err(io::ErrorKind::InvalidData.into());
        }
        window.extend(block);
        window.drain(..window.len().saturating_sub(WINDOW));
    }
    Ok(())
}
