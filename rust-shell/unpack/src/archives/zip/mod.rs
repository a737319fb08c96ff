//! ZIP. Some tools follow the directory and others the local headers, so where the two differ both are read.

mod encrypted;
mod headers;
mod methods;

use std::ops::Range;

use self::headers::{DESCRIPTOR, Directory, ENTRY, Header};
pub use self::headers::{END, LOCAL};
use self::methods::{DEFLATE, STORED};
use crate::blob::{Blob, Fields};
use crate::container::{Container, Member, State};
use crate::found::{Reach, Stop, Unread};
use crate::search::search;

/// The first file of a split archive has a mark before its first member.
pub fn starts(head: &[u8]) -> bool {
    head.starts_with(LOCAL) || (head.has(4, LOCAL) && (head.starts_with(DESCRIPTOR) || head.starts_with(b"PK00")))
}

pub fn read(container: &mut Container, blob: &Blob) -> Result<u64, Stop> {
    let mut done = if blob.has(0, LOCAL) { 0 } else { 4 };
    let Some(directory) = last_directory(container, blob)? else {
        return search(container, blob, done..blob.len()).map(|()| blob.len());
    };
    let packed = directory
        .entries
        .iter()
        .filter_map(|(entry, local)| local.as_ref().map(|local| blob.slice(local.data(), entry.packed).len()));
    if packed.sum::<u64>() > 2 * blob.len() {
        // Only members that overlap can add up to this, and they do so to multiply the output.
        container.hold(Unread::ScanLimitsExceeded);
        return Ok(blob.len());
    }
    let is_document =
        directory.entries.iter().any(|(entry, _)| matches!(&*entry.name, "[Content_Types].xml" | "mimetype"));
    let mut regular = is_regular(blob, &directory);
    let mut gaps = Vec::new();
    for (entry, local) in &directory.entries {
        let Some(local) = local else {
            container.damaged();
            continue;
        };
        let reach = if regular { Reach::Known } else { Reach::Doubtful };
        let member =
            Member { reach, listed: !is_document || !is_document_structure(&entry.name), ..Member::named(&entry.name) };
        let (len, as_stated) = read_member(container, member, entry, &blob.skip(local.data()))?;
        regular &= as_stated;
        let other = if local.is_streamed() || (local.packed, local.size) == (0, 0) { entry } else { local };
        let other = Header { method: local.method, flags: local.flags, aes: local.aes, ..other.clone() };
        if (other.method, other.is_encrypted(), other.aes, other.packed, other.size)
            != (entry.method, entry.is_encrypted(), entry.aes, entry.packed, entry.size)
        {
            let member = Member { again: true, ..Member::named(&local.name) };
            read_member(container, member, &other, &blob.skip(local.data()))?;
        }
        gaps.extend(
            [done..local.offset, local.offset + 30..local.data()]
                .into_iter()
                .filter(|gap| gap.end > gap.start + 64 || gap.start == done),
        );
        done = done.max(past_descriptor(blob, local, local.data() + len));
    }
    gaps.extend([done..directory.range.start, directory.range.end..blob.len()]);
    gaps.into_iter().try_for_each(|gap| search(container, blob, gap)).map(|()| blob.len())
}

fn last_directory(container: &mut Container, blob: &Blob) -> Result<Option<Directory>, Stop> {
    blob.rfind(END).find_map(|at| Directory::ending_at(container, blob, at).transpose()).transpose()
}

/// Stored or deflated members, local headers that agree with the directory, no gap, no overlap and no ZIP64.
fn is_regular(blob: &Blob, directory: &Directory) -> bool {
    let end = directory.entries.iter().try_fold(0, |at, (entry, local)| {
        let local = local.as_ref()?;
        let sizes = |header: &Header| (header.crc, header.packed, header.size);
        let agree = (&local.name, local.flags, local.method) == (&entry.name, entry.flags, entry.method)
            && (sizes(local) == sizes(entry) || (local.is_streamed() && (local.crc, local.packed) == (0, 0)));
        let plain =
            matches!(entry.method, STORED | DEFLATE) && entry.flags & !0x080e == 0 && !entry.zip64 && !local.zip64;
        (local.offset == at && agree && plain).then(|| past_descriptor(blob, local, local.data() + entry.packed))
    });
    directory.is_regular && end == Some(directory.range.start)
}

/// Where the next record starts, given where a member's bytes end.
fn past_descriptor(blob: &Blob, local: &Header, end: u64) -> u64 {
    if !local.is_streamed() {
        return end;
    }
    let after = blob.get(end, 28);
    let lens = if after.starts_with(DESCRIPTOR) { [16, 24] } else { [12, 20] };
    end + lens.into_iter().find(|&len| after.has(len, LOCAL) || after.has(len, ENTRY)).unwrap_or(0) as u64
}

/// What an Office, OpenDocument or EPUB file is made of, as opposed to what someone put into it.
fn is_document_structure(name: &str) -> bool {
    const STRUCTURE: &str = "bmp css dat emf fntdata gif jpeg jpg mimetype ncx odttf opf otf png rdf rels svg svm tif tiff ttf vml wdp wmf xhtml xml";
    let name = name.to_ascii_lowercase();
    let extension = name.rsplit('.').next().unwrap_or_default();
    let is_added = name.contains("embeddings/") || name.starts_with("basic/") || name.starts_with("scripts/");
    let is_binary_structure =
        extension == "bin" && (name.starts_with("xl/") || name.contains("printersettings")) && !name.contains("vba");
    !is_added && (is_binary_structure || name == "layout-cache" || STRUCTURE.split(' ').any(|known| known == extension))
}

/// Reads the start of `data` as `header` describes it. Returns how many bytes that took, and whether the header was right.
fn read_member(container: &mut Container, member: Member, header: &Header, data: &Blob) -> Result<(u64, bool), Stop> {
    let stated = data.slice(0, header.packed);
    let why = match header.method {
        _ if header.name.ends_with('/') && header.size == 0 && (1..=2).contains(&header.packed) => {
            return Ok((stated.len(), true));
        }
        _ if header.is_encrypted() => {
            return encrypted::read(container, member, header, &stated).map(|()| (stated.len(), false));
        }
        _ if (header.packed, header.size) == (0, 0)
            && [LOCAL, ENTRY, DESCRIPTOR].iter().any(|next| data.has(0, next)) =>
        {
            return Ok((0, true));
        }
        method if !methods::is_supported(method) => Some(Unread::UnsupportedContainer),
        method if method != STORED && header.size > container.walk.bytes_left() && !container.mode.guessed => {
            Some(Unread::ScanLimitsExceeded)
        }
        _ => None,
    };
    if let Some(why) = why {
        return container.hold_member(member.name, why).map(|()| (stated.len(), false));
    }
    let (content, len, whole) = if header.method == STORED {
        (stated.clone(), stated.len(), stated.len() == header.packed)
    } else {
        let (mut input, mut output) = (data.reader(), container.walk.output());
        let whole = methods::decode(header, data, &mut input, &mut output).is_ok();
        container.walk.spend(256 + input.position().min(data.len()))?;
        (container.finish(member.name, output)?, input.position().min(data.len()), whole)
    };
    let verified = whole && u64::from(content.crc32()) == header.crc;
    let as_stated = verified && (len, content.len()) == (header.packed, header.size);
    let member = Member {
        reach: if as_stated { member.reach } else { Reach::Doubtful },
        state: if verified {
            State::Verified
        } else if whole {
            State::Unverified
        } else {
            State::Damaged
        },
        ..member
    };
    if header.method == STORED && !content.is_empty() {
        container.add_stored(member, &content)?;
    } else if !content.is_empty() || !whole {
        container.add(member, &content)?;
    }
    // Some tools stop at the stated size, and some copy that many bytes of a stored member.
    if header.size != content.len() && header.size > 0 && whole {
        let cut = if header.method == STORED { data } else { &content }.slice(0, header.size);
        container.add_stored(Member { again: true, state: State::Guessed, ..member }, &cut)?;
    }
    Ok((if whole { len } else { 0 }, as_stated))
}

/// Reads a member that no directory lists, and returns its length, or 0 if what follows should be searched.
/// Unless a member is `expected` here, its header must look like one.
pub fn read_lone(container: &mut Container, blob: &Blob, expected: bool) -> Result<u64, Stop> {
    let Some(mut local) = Header::local(blob, 0) else { return Ok(0) };
    let is_plausible = blob.get(4, 1).le_at(0, 1) <= 63
        && local.method <= 99
        && local.data() < blob.len().min(4096)
        && !local.name.is_empty()
        && !local.name.contains(char::is_control);
    if !expected && !is_plausible {
        return Ok(0);
    }
    let data = blob.skip(local.data());
    if local.method == STORED && local.is_streamed() && local.packed == 0 {
        let fits = |&at: &u64| data.get(at + 8, 4).le_at(0, 4) == at;
        local.packed = data.find(DESCRIPTOR).find(fits).unwrap_or(data.len());
        container.walk.spend(local.packed)?;
    }
    let (len, as_stated) = read_member(container, Member::named(&local.name), &local, &data)?;
    let next = past_descriptor(blob, &local, local.data() + len);
    Ok(if as_stated || blob.has(next, LOCAL) || blob.has(next, ENTRY) { next } else { 0 })
}

/// Where a ZIP lies amid other bytes.
pub struct Extent {
    pub range: Range<u64>,
    /// Every entry of the directory has its local header.
    pub is_whole: bool,
}

/// The ZIPs whose directories end within `range`, the last first. One that lies in another is left out.
pub fn extents(container: &mut Container, blob: &Blob, range: Range<u64>) -> Result<Vec<Extent>, Stop> {
    let mut extents: Vec<Extent> = Vec::new();
    for at in blob.slice(range.start, range.end - range.start).rfind(END).map(|at| range.start + at) {
        if extents.last().is_some_and(|extent| extent.range.start <= at) {
            continue;
        }
        let Some(directory) = Directory::ending_at(container, blob, at)? else { continue };
        let is_whole = directory.entries.iter().all(|(_, local)| local.is_some());
        if directory.is_split && !is_whole {
            container.hold(Unread::UnsupportedContainer);
        }
        let first = directory.entries.iter().find_map(|(_, local)| local.as_ref()).map(|local| local.offset);
        if let Some(start) = first.filter(|&start| start < at) {
            extents.push(Extent { range: start..directory.end, is_whole });
        }
    }
    Ok(extents)
}
