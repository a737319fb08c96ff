//! RAR, in every version.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::ops::Range;
use std::rc::Rc;

use rars::{
    Archive, ArchiveMember, ArchiveMemberDetail, ArchiveMemberHash, ArchiveReadOptions, ArchiveReader, Error,
    ErrorKind, ExtractionDecision, ExtractionErrorAction, rar15_40, rar50,
};

use crate::blob::{Blob, Fields};
use crate::codecs::MAX_MODEL;
use crate::container::{Container, Member, State};
use crate::found::{Found, Stop, Unread};
use crate::search::search;
use crate::walk::Output;

const RAR_1: &[u8] = b"RE~^";
const RAR_4: &[u8] = b"Rar!\x1a\x07\0";
const RAR_5: &[u8] = b"Rar!\x1a\x07\x01\0";

/// The decoder keeps a member in memory up to this size, and streams a larger one.
const BUFFERED: u64 = 4 << 20;

pub fn starts(head: &[u8]) -> bool {
    [RAR_1, RAR_4, RAR_5].iter().any(|magic| head.starts_with(magic))
}

/// Whether a first header with the right checksum follows the magic number.
pub fn is_sound(blob: &Blob) -> bool {
    let head = blob.get(0, 16);
    if head.starts_with(RAR_4) {
        // Old versions sum only the fixed fields.
        let is_summed = |len: u64| u64::from(blob.slice(9, len).crc32() & 0xffff) == head.le_at(7, 2);
        head.has(9, b"\x73") && (is_summed(11) || is_summed(head.le_at(12, 2).clamp(2, 4096) - 2))
    } else {
        let len = if head.le_at(12, 1) < 0x80 {
            1 + head.le_at(12, 1)
        } else {
            2 + head.le_at(12, 1) % 0x80 + head.le_at(13, 1) * 0x80
        };
        head.starts_with(RAR_5) && len > 1 && u64::from(blob.slice(12, len).crc32()) == head.le_at(8, 4)
    }
}

pub fn read(container: &mut Container, blob: &Blob) -> Result<u64, Stop> {
    let (password, parts) = (container.password(), u64::from(container.walk.limits.parts));
    let [plain, options] = [None, password.as_deref().map(str::as_bytes)].map(|password| {
        ArchiveReadOptions::with_optional_password(password)
            .with_max_header_count(4 * parts + 16)
            .with_max_header_bytes(32 << 20)
            .with_max_reader_workspace_bytes(MAX_MODEL.into())
            .with_rar50_buffered_decode_limit(BUFFERED)
    });
    let archive = match ArchiveReader::read_reader_with_options(blob.reader(), plain) {
        Ok(archive) => archive,
        Err(error) if error.kind() == ErrorKind::PasswordRequired && password.is_some() => {
            match ArchiveReader::read_reader_with_options(blob.reader(), options) {
                Ok(archive) => container.unlocked(None).map(|()| archive)?,
                Err(error) => {
                    stays_locked(container, None, error.kind())?;
                    return container.walk.spend(blob.len()).map(|()| RAR_1.len() as u64);
                }
            }
        }
        Err(error) => {
            hold(container, &error);
            // The parser may have read every header before it gave up.
            return container.walk.spend(blob.len()).map(|()| RAR_1.len() as u64);
        }
    };
    container.remember(blob)?;
    extract(container, &archive, options)?;
    let mut done = RAR_1.len() as u64;
    for packed in packed_ranges(container, &archive) {
        container.walk.spend(64)?;
        // A recovery record has pieces of the archive itself, which are no container.
        container.second_reading(true, |container| search(container, blob, done..packed.start as u64))?;
        done = done.max(packed.end as u64);
    }
    Ok(done)
}

/// The decoder pushes each member into a writer, so a member is complete when it asks about the next.
fn extract(container: &mut Container, archive: &Archive, options: ArchiveReadOptions) -> Result<(), Stop> {
    let (mut current, failed, mut stopped) = (None, Cell::new(None), false);
    let mut next = |member: &ArchiveMember| -> Result<ExtractionDecision, Stop> {
        add(container, current.take(), failed.take())?;
        let (meta, name) = (&member.meta, member.meta.name_lossy());
        if meta.is_directory || meta.is_redirection {
            return Ok(ExtractionDecision::Skip);
        }
        let why = if meta.is_encrypted && !(container.password().is_some() && has_checksum(member)) {
            Unread::Encrypted
        } else if meta.is_split_before || meta.is_split_after {
            Unread::UnsupportedContainer
        } else if meta.unpacked_size > container.walk.bytes_left() {
            Unread::ScanLimitsExceeded
        } else {
            let output = Shared(Rc::new(RefCell::new(Some(container.walk.output()))));
            current = Some((name, meta.is_encrypted, output.clone()));
            return Ok(ExtractionDecision::Extract(Box::new(output)));
        };
        container.hold_member(&name, why).map(|()| ExtractionDecision::Skip)
    };
    let outcome = archive.extract_with_control_and_errors(
        options,
        |member| Ok(next(member).inspect_err(|_| stopped = true).unwrap_or(ExtractionDecision::Stop)),
        |_, error| {
            failed.set(Some(error.kind()));
            Ok(ExtractionErrorAction::Continue)
        },
    );
    if stopped {
        return Err(Stop);
    }
    let is_encrypted = matches!(current, Some((_, true, _)));
    let ended =
        outcome.as_ref().err().map(Error::kind).filter(|&kind| is_encrypted || kind != ErrorKind::ResourceLimit);
    add(container, current, failed.get().or(ended))?;
    match outcome {
        // A solid archive ends at a member that is skipped, which is already held for its own reason.
        Err(error) if !matches!(error.root_cause(), Error::CannotSkipSolidMember) => hold(container, &error),
        _ => {}
    }
    Ok(())
}

fn add(
    container: &mut Container,
    member: Option<(String, bool, Shared)>,
    failed: Option<ErrorKind>,
) -> Result<(), Stop> {
    let Some((name, is_encrypted, output)) = member else { return Ok(()) };
    let Some(output) = output.0.take() else { return Ok(()) };
    let content = container.finish(&name, output)?;
    let state = match failed {
        Some(kind) if is_encrypted => return stays_locked(container, Some(&name), kind),
        None if is_encrypted => return container.add_decrypted(Member::named(&name), &content),
        Some(_) => State::Damaged,
        None => State::Verified,
    };
    container.add(Member { state, ..Member::named(&name) }, &content)
}

/// Whether a wrong password would show. The first version's 16 bits are too few.
fn has_checksum(member: &ArchiveMember) -> bool {
    matches!(
        member.detail,
        ArchiveMemberDetail::Rar15To40 { .. }
            | ArchiveMemberDetail::Rar50Plus { crc32: Some(_), .. }
            | ArchiveMemberDetail::Rar50Plus { hash: Some(ArchiveMemberHash::Blake2sp(_)), .. }
    )
}

fn stays_locked(container: &mut Container, name: Option<&str>, error: ErrorKind) -> Result<(), Stop> {
    match error {
        ErrorKind::ResourceLimit => container.unread(name, Unread::ScanLimitsExceeded),
        ErrorKind::UnsupportedFeature => container.unread(name, Unread::Encrypted),
        _ => container.wrong_password(name),
    }
}

/// Where the members' bytes lie, in order. The decoder passes over NTFS streams, which RAR restores, so they are held.
fn packed_ranges(container: &mut Container, archive: &Archive) -> Vec<Range<usize>> {
    // A service record is searched like a gap, so it adds only its end.
    let after = |data: &Range<usize>| data.end..data.end;
    let mut ranges = Vec::new();
    if let Some(archive) = archive.as_rar13() {
        ranges.extend(archive.entries.iter().map(|entry| entry.packed_range.clone()));
    }
    for block in archive.as_rar15_40().iter().flat_map(|archive| &archive.blocks) {
        match block {
            rar15_40::Block::File(file) => ranges.push(file.packed_range.clone()),
            rar15_40::Block::NewSub(service) if service.file.name == b"STM" => container.damaged(),
            rar15_40::Block::NewSub(service) => ranges.push(after(&service.file.packed_range)),
            rar15_40::Block::Protect(record) => ranges.push(after(&record.data_range)),
            _ => {}
        }
    }
    for block in archive.as_rar50().iter().flat_map(|archive| &archive.blocks) {
        match block {
            rar50::Block::File(file) => ranges.push(file.block.data_range.clone()),
            rar50::Block::Service(service) if service.name == b"STM" => container.damaged(),
            rar50::Block::Service(service) => ranges.push(after(&service.block.data_range)),
            _ => {}
        }
    }
    ranges
}

fn hold(container: &mut Container, error: &Error) {
    match error.kind() {
        ErrorKind::PasswordRequired => container.hold(Unread::Encrypted),
        ErrorKind::ResourceLimit => container.hold(Unread::ScanLimitsExceeded),
        _ => container.damaged(),
    }
}

#[derive(Clone)]
struct Shared(Rc<RefCell<Option<Output>>>);

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
