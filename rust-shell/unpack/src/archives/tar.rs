//! tar: v7, ustar, GNU and pax.

use super::{number, sparse};
use crate::blob::{Blob, Fields};
use crate::clamd;
use crate::container::{Container, Member};
use crate::found::{Reach, Stop};
use crate::streams::skip_zeros;

const BLOCK: u64 = 512;

/// A v7 header has no magic number, so a tar is known by its checksum.
pub fn starts(head: &[u8]) -> bool {
    let Some(header) = head.get(..BLOCK as usize) else { return false };
    let Some(stated) = number(&header[148..156], 8) else { return false };
    let others = || header[..148].iter().chain(&header[156..]);
    stated == others().map(|&byte| u64::from(byte)).sum::<u64>() + 8 * u64::from(b' ')
        || stated as i64 == others().map(|&byte| i64::from(byte as i8)).sum::<i64>() + 8 * i64::from(b' ')
}

/// Goes on past the end mark if another tar follows, as `tar --ignore-zeros` does.
pub fn read(container: &mut Container, blob: &Blob) -> Result<u64, Stop> {
    let mut regular = clamd::sees_a_tar(&blob.get(0, 8));
    let mut at = 0;
    while starts(&blob.get(at, BLOCK as usize)) {
        at += match read_one(container, &blob.skip(at), regular)? {
            0 => read_odd_entry(container, &blob.skip(at))?,
            len => len,
        };
        at += (skip_zeros(blob, at) - at) / BLOCK * BLOCK;
        regular = false;
    }
    Ok(at)
}

fn read_one(container: &mut Container, blob: &Blob, mut regular: bool) -> Result<u64, Stop> {
    let mut archive = tar::Archive::new(blob.reader());
    let mut end = 0;
    for mut entry in archive.entries_with_seek().into_iter().flatten().map_while(Result::ok) {
        container.walk.spend(BLOCK)?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let header = entry.header().clone();
        let kind = header.entry_type();
        if kind.is_gnu_sparse() {
            regular = false;
            container.add_decoded(Member::named(&name), &mut entry)?;
            end = entry.raw_file_position().saturating_add(header.entry_size().unwrap_or(0)).min(blob.len());
            end = end.next_multiple_of(BLOCK);
            continue;
        }
        // Long names and pax records come before the header, and a tool that does not know them extracts them.
        let records = blob.slice(end + BLOCK, entry.raw_header_position().saturating_sub(end + BLOCK));
        if records.len() > 4 * BLOCK {
            container.add_stored(Member { listed: false, ..Member::named("extended-header") }, &records)?;
        }
        let content = blob.slice(entry.raw_file_position(), entry.size());
        let is_sparse = sparse::read(container, &name, entry.pax_extensions().ok().flatten(), &content)?;
        let raw = header.as_bytes();
        regular &= raw.has(257, b"ustar")
            && raw[0] != 0
            && number(&raw[124..136], 8) == Some(content.len())
            && content.len() == entry.size()
            && (kind.is_file() || (content.is_empty() && (kind.is_dir() || kind.is_symlink() || kind.is_hard_link())))
            && has_plain_records(blob, end, entry.raw_header_position());
        if kind.is_file() || !content.is_empty() {
            let reach = if regular { Reach::Known } else { Reach::Doubtful };
            let listed = !kind.is_pax_global_extensions() && !is_sparse;
            container.add_stored(Member { reach, listed, ..Member::named(&name) }, &content)?;
        }
        end = (entry.raw_file_position() + content.len()).next_multiple_of(BLOCK);
    }
    Ok(end)
}

/// Whether what lies before an entry's header is nothing, or one long name or pax record that clamd passes over.
fn has_plain_records(blob: &Blob, from: u64, to: u64) -> bool {
    from == to
        || blob.exactly(from, BLOCK as usize).is_some_and(|header| {
            // After an empty record, clamd also passes over the next header.
            let size = number(&header[124..136], 8).filter(|&size| size > 0);
            let len = size.map(|size| BLOCK + size.next_multiple_of(BLOCK));
            header[0] != 0 && header.has(257, b"ustar") && b"xL".contains(&header[156]) && len == to.checked_sub(from)
        })
}

/// An entry that the tar crate refuses and other tools take, such as one whose checksum adds signed bytes.
fn read_odd_entry(container: &mut Container, blob: &Blob) -> Result<u64, Stop> {
    // GNU tar leaves the size of a volume's label blank.
    let size = blob.exactly(124, 12).and_then(|size| if size[..] == [0; 12] { Some(0) } else { number(&size, 8) });
    if size.is_none() {
        container.damaged();
    }
    let content = blob.slice(BLOCK, size.unwrap_or(0));
    container.add_stored(Member::named(&blob.name(0, 100)), &content)?;
    Ok(BLOCK + content.len().next_multiple_of(BLOCK))
}
