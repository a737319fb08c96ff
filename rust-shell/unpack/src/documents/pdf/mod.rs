//! The attachments of a PDF. It is read in two ways: through its cross-references, as a viewer does, and from start to
//! end, as a repair tool does. The second also finds what a later revision replaced.

mod decrypted;
mod filters;
mod load;
mod objects;
mod survey;

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{Cursor, SeekFrom};
use std::ops::Range;

use hayro_syntax::object::Stream;
use hayro_syntax::reader::{Reader, ReaderContext, ReaderExt};
use hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use memchr::memmem;

use self::filters::Bytes;
use self::load::{Data, File};
use self::objects::{InOrder, Listed};
use self::survey::{Survey, says_attachment};
use super::Failure;
use crate::found::{Found, Input, Reach, Unread};
use crate::kind::{cms, text};

/// The parser needs address space for the whole file.
const LARGEST: u64 = 400 << 20;
/// Each earlier revision that has an attachment of its own is parsed anew.
const MOST_REVISIONS: usize = 32;

pub(super) fn open(input: &mut dyn Input, head: &[u8], found: &mut dyn Found) -> Result<bool, Failure> {
    let size = input.seek(SeekFrom::End(0))?;
    let header = memmem::find(&head[..head.len().min(1028)], b"%PDF-");
    if !((header.is_some() && !is_wrapper(head)) || ends_as_pdf(input, size)?) {
        return Ok(false);
    }
    if size > LARGEST {
        return Err(Failure::TooLarge);
    }
    let start = header.unwrap_or(0) as u64;
    let mut file = File { input, start, size: (size - start) as usize };
    let mut data = Data::load(&mut file)?;
    while let Some(lacking) = read(&data, &mut file, found)? {
        lacking.iter().try_for_each(|range| data.fill(&mut file, range))?;
    }
    Ok(true)
}

/// Whether this is a container that can store a PDF as it is, near its start. That PDF comes here by itself.
fn is_wrapper(head: &[u8]) -> bool {
    const MAGIC: [&[u8]; 10] = [
        b"PK\x03\x04",
        b"7z\xbc\xaf",
        b"Rar!\x1a",
        b"!<arch>\n",
        b"07070",
        b"\x1f\x8b",
        b"\xfd7zXZ",
        b"\x28\xb5\x2f\xfd",
        b"\x04\x22\x4d\x18",
        b"\xd0\xcf\x11\xe0",
    ];
    MAGIC.iter().any(|magic| head.starts_with(magic))
        || cms::content_of(head).is_some()
        || (head.get(257..262) == Some(b"ustar") && !head.starts_with(b"%PDF-"))
}

/// Some viewers need no header at all.
fn ends_as_pdf(input: &mut dyn Input, size: u64) -> Result<bool, Failure> {
    let mut tail = Vec::with_capacity(128);
    input.seek(SeekFrom::Start(size.saturating_sub(64)))?;
    input.read_to_end(&mut tail)?;
    Ok(tail.trim_ascii_end().ends_with(b"%%EOF") && text::contains(&tail, b"startxref"))
}

/// If it has to decrypt bytes that `data` leaves out, it reports nothing and returns where they are.
fn read(data: &Data, file: &mut File, found: &mut dyn Found) -> Result<Option<Vec<Range<usize>>>, Failure> {
    let mut survey = Survey::default();
    let in_order = InOrder::read(data.as_ref(), &mut survey).ok_or(Failure::TooLarge)?;
    let may_be_encrypted = || text::contains(data.as_ref(), b"/Encrypt");
    let (whole, password) = (0..data.as_ref().len(), found.password());
    let load = |end| Pdf::new_with_password(data.up_to(end), password.as_deref().unwrap_or_default());
    let pdf = match Pdf::new(data.up_to(whole.end)) {
        Ok(pdf) => Some(pdf),
        Err(LoadPdfError::Invalid) if !may_be_encrypted() => None,
        Err(_) if password.is_none() => return Ok(found.unread(None, Unread::Encrypted).map(|()| None)?),
        Err(_) if whole.end > decrypted::LARGEST => return Err(Failure::TooLarge),
        Err(_) if data.lacks(&whole) => return Ok(Some(vec![whole])),
        Err(_) => match load(whole.end) {
            Ok(pdf) => {
                match decrypted::copy(data, file, &pdf, &in_order, |end| load(end).ok()) {
                    Err(Failure::Unreadable) => found.unread(None, Unread::Encrypted)?,
                    copy => found.unlocked(Some(&copy?))?,
                }
                Some(pdf)
            }
            Err(LoadPdfError::Decryption(DecryptionError::PasswordProtected)) => {
                return Ok(found.wrong_password(None).map(|()| None)?);
            }
            Err(_) => return Ok(found.unread(None, Unread::Encrypted).map(|()| None)?),
        },
    };
    let mut streams = Vec::new();
    for object in pdf.iter().flat_map(Pdf::objects) {
        survey.visit(&object);
        streams.extend(object.into_stream().map(|stream| (stream.obj_id(), says_attachment(&stream))));
    }
    let get = |id| pdf.as_ref()?.xref().get::<Stream>(id);
    let current = streams.iter().filter(|(id, says_so)| *says_so || survey.is_attached(*id));
    let current: Vec<_> = current.filter_map(|(id, _)| get(*id)).collect();
    let scripts: Vec<_> = survey.scripts.iter().filter_map(|id| get(*id)).collect();

    let is_attachment = |stream: &&Listed| stream.says_attachment || survey.is_attached(stream.id);
    let known: HashSet<_> = current.iter().map(|stream| start(data, stream)).collect();
    let others = in_order.streams.iter().filter(is_attachment).filter(|stream| !known.contains(&stream.start));
    let others: Vec<_> = others.filter_map(|listed| Some((listed.id, parse(data, listed)?))).collect();

    let all = || current.iter().chain(&scripts).chain(others.iter().map(|(_, stream)| stream));
    let encrypted = all().next().is_some() && (may_be_encrypted() || all().any(is_encrypted));
    let lacking: Vec<_> = all().filter(|_| encrypted).map(|s| extent(data, s)).filter(|r| data.lacks(r)).collect();
    if !lacking.is_empty() {
        return Ok(Some(lacking));
    }

    survey.traits.iter().for_each(|&mark| found.mark(mark));
    if in_order.broken.iter().any(|stream| is_attachment(&stream)) || (pdf.is_none() && survey.unresolved) {
        found.unread(None, Unread::UnsupportedContainer)?;
    }
    let mut report = |name: Option<&str>, stream: &Stream, found: &mut dyn Found| -> Result<(), Failure> {
        Ok(match (filters::decode(stream.dict(), raw(data, file, stream)?), name) {
            (Ok(mut content), Some(name)) => found.part(name, Reach::Doubtful, &mut content),
            (Ok(mut content), None) => found.piece("script", Reach::Doubtful, &mut content),
            (Err(why), name) => found.unread(name, why),
        }?)
    };
    current.iter().try_for_each(|stream| report(Some(survey.name(stream.obj_id())), stream, found))?;
    scripts.iter().try_for_each(|stream| report(None, stream, found))?;

    let (mut revision, mut end, mut revisions) = (None, 0, 0);
    for (id, stream) in others {
        // Only the revision that it belongs to can decrypt a stream, or follow its references.
        let at = start(data, &stream);
        if at >= end && revisions < MOST_REVISIONS {
            end = revision_end(data, at);
            (revision, revisions) = (load(end).ok(), revisions + 1);
        }
        match revision.as_ref().and_then(|revision| revision.xref().get::<Stream>(id)) {
            Some(same) if start(data, &same) == at => report(Some(survey.name(id)), &same, found)?,
            _ if encrypted => found.unread(Some(survey.name(id)), Unread::UnsupportedContainer)?,
            _ => report(Some(survey.name(id)), &stream, found)?,
        }
    }
    Ok(None)
}

fn revision_end(data: &Data, at: usize) -> usize {
    memmem::find(&data.as_ref()[at..], b"%%EOF").map_or(data.as_ref().len(), |length| at + length + 5)
}

fn parse<'a>(data: &'a Data, stream: &Listed) -> Option<Stream<'a>> {
    Reader::new_with(data.as_ref(), stream.start).read_indirect(&ReaderContext::dummy())
}

/// Where a stream stands in the data, which tells two versions of one object apart.
fn start(data: &Data, stream: &Stream) -> usize {
    data.place(stream.dict().data()).start
}

/// A range that holds all of a stream, whether or not its length is right.
fn extent(data: &Data, stream: &Stream) -> Range<usize> {
    let dict = data.place(stream.dict().data());
    let least = dict.end.saturating_add(stream.dict().get("Length").unwrap_or(0));
    dict.start..end_from(data, least.min(data.as_ref().len()))
}

fn end_from(data: &Data, at: usize) -> usize {
    memmem::find(&data.as_ref()[at..], b"endstream").map_or(data.as_ref().len(), |length| at + length)
}

fn is_encrypted(stream: &Stream) -> bool {
    matches!(stream.raw_data(), Cow::Owned(_))
}

/// The data of a stream before its filters. It comes from the file, unless it is decrypted.
fn raw<'a>(data: &Data, file: &'a mut File, stream: &Stream) -> Result<Bytes<'a>, Failure> {
    let mut range = match stream.raw_data() {
        Cow::Borrowed(bytes) => data.place(bytes),
        // The parser yields nothing where decryption fails. An empty stream has an IV and padding at most.
        Cow::Owned(decrypted)
            if decrypted.is_empty() && extent(data, stream).len() > stream.dict().data().len() + 48 =>
        {
            return Err(Failure::Unreadable);
        }
        Cow::Owned(decrypted) => return Ok(Box::new(Cursor::new(decrypted))),
    };
    if stream.dict().get("Length") != Some(range.len()) {
        // The parser has trimmed zeros and spaces that may be data. Only the last line break is not.
        let rest = &data.as_ref()[range.end..end_from(data, range.end)];
        let rest = rest.strip_suffix(b"\n").unwrap_or(rest);
        range.end += rest.strip_suffix(b"\r").unwrap_or(rest).len();
    }
    Ok(Box::new(file.range(range)?))
}
