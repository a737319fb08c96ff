//! Reads the objects of a PDF in the order in which they stand, without its cross-references.

use std::io::{Cursor, Read};

use hayro_syntax::object::{Dict, Object, ObjectIdentifier, Stream};
use hayro_syntax::reader::{Reader, ReaderContext, ReaderExt};
use memchr::memmem;

use super::filters;
use super::survey::{Survey, says_attachment};
use crate::documents::encodings::number;
use crate::found::Unread;
use crate::kind::text::contains;

/// The parser keeps all streams of objects and cross-references in memory, unpacked.
const MOST_STRUCTURE_BYTES: u64 = 64 << 20;

/// A stream, and where its dictionary starts.
pub struct Listed {
    pub id: ObjectIdentifier,
    pub start: usize,
    pub says_attachment: bool,
}

#[derive(Default)]
pub struct InOrder {
    pub streams: Vec<Listed>,
    /// Streams that cannot be parsed, while a more lenient program may take them out.
    pub broken: Vec<Listed>,
}

impl InOrder {
    /// Returns nothing if parsing the file would take too much memory or time.
    pub fn read(data: &[u8], survey: &mut Survey) -> Option<Self> {
        let (mut objects, mut end) = (Self::default(), 0);
        let (mut room, mut effort) = (MOST_STRUCTURE_BYTES, (256 << 20) + 64 * data.len());
        let mut headers = headers(data).peekable();
        while let Some((id, start)) = headers.next() {
            if start < end {
                continue;
            }
            let mut reader = Reader::new_with(data, start);
            reader.skip_white_spaces_and_comments();
            let start = reader.offset();
            let object = reader.read_indirect::<Object>(&ReaderContext::dummy());
            end = reader.offset();
            match &object {
                Some(object) => survey.visit(object),
                // An unfinished object may have been followed to the end of the file.
                None => effort = effort.checked_sub(data.len() - start)?,
            }
            if let Some(Object::Stream(stream)) = object {
                if is_structure(stream.dict()) {
                    visit_members(&stream, &mut room, survey)?;
                }
                objects.streams.push(Listed { id, start, says_attachment: says_attachment(&stream) });
                continue;
            }
            let rest = data.get(end..headers.peek().map_or(data.len(), |(_, next)| *next)).unwrap_or_default();
            if let Some(at) = memmem::find(rest, b"stream").filter(|&at| !rest[..at].ends_with(b"end")) {
                let says_attachment = contains(&data[start..end + at], b"/EmbeddedFile");
                objects.broken.push(Listed { id, start, says_attachment });
            }
        }
        Some(objects)
    }
}

/// Whether this is the dictionary of a stream of objects or of cross-references.
pub fn is_structure(dict: &Dict) -> bool {
    dict.contains_key("First") || dict.contains_key("W")
}

/// Each `12 0 obj`, and where it ends.
pub fn headers(data: &[u8]) -> impl Iterator<Item = (ObjectIdentifier, usize)> {
    memmem::find_iter(data, b"obj").filter_map(|at| Some((id(&data[..at])?, at + 3)))
}

/// The `12 0` that `before` ends with.
pub fn id(mut before: &[u8]) -> Option<ObjectIdentifier> {
    let mut last_number = || {
        let text = before.trim_ascii_end();
        let digits;
        (before, digits) = text.split_at(text.len() - text.iter().rev().take_while(|b| b.is_ascii_digit()).count());
        number(digits, 10).filter(|_| !digits.is_empty())
    };
    let generation = last_number()?;
    Some(ObjectIdentifier::new(last_number()?, generation.try_into().ok()?))
}

fn visit_members(stream: &Stream, room: &mut u64, survey: &mut Survey) -> Option<()> {
    let mut data = Vec::new();
    match filters::decode(stream.dict(), Box::new(Cursor::new(stream.raw_data()))) {
        // An encrypted one fails here, and is read through the cross-references.
        Ok(content) => drop(content.take(*room + 1).read_to_end(&mut data)),
        Err(Unread::ScanLimitsExceeded) => return None,
        Err(_) => {}
    }
    *room = room.checked_sub(data.len() as u64)?;
    if let Some(first) = stream.dict().get("First").filter(|_| Survey::is_worth_visit(&data)) {
        let mut reader = Reader::new_with(&data, first);
        while let Some(member) = {
            reader.skip_white_spaces_and_comments();
            reader.read::<Object>(&ReaderContext::dummy())
        } {
            survey.visit(&member);
        }
    }
    Some(())
}
