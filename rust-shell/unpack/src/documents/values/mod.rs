//! Values in XML and JSON that are wholly base64, such as the attachments of an e-invoice.

mod json;
mod source;
mod xml;

use std::io::{self, BufReader, Cursor, Read};
use std::sync::LazyLock;

use self::source::Source;
use super::Failure;
use super::encodings::{base64, batches, is_base64, to_utf8};
use crate::found::{Found, Input, Reach, Stop, Unread};
use crate::kind::{self, markup, text};

/// The digits of one byte more than a SHA-512 digest. A shorter value counts only if it has a file name.
const SHORTEST: usize = 87;
/// A value of this many digits is no digest, key or sentence, and is streamed without a look at what it holds.
const LONG: usize = 32 << 10;
/// How many short values of no known type get a scan of their own. The rest share one.
const MOST_ALONE: usize = 8;

/// The values of a document, one after another.
trait Values {
    /// Moves to the next value, once `next_char` has reached the end of the last. Returns false at the end.
    fn next_value(&mut self) -> bool;
    /// The value's next byte, with escapes undone.
    fn next_char(&mut self) -> Option<u8>;
    /// The name of the value's element, attribute or key.
    fn name(&self) -> &[u8];
    /// The file name that the document gives beside the value, or nothing.
    fn file_name(&self) -> &[u8];
}

pub(super) fn open(input: &mut dyn Input, head: &[u8], found: &mut dyn Found) -> Result<bool, Failure> {
    let start = text::as_utf8(head);
    let first = first_mark(&start);
    if !matches!(first, b'<' | b'{' | b'[') || !text::is_text(&start) || start.starts_with(br"{\rtf") {
        return Ok(false);
    }
    if markup::root(&start).is_some_and(|root| markup::local(root) == b"manifest")
        && (names_encryption(&start) || text::occurs(input, names_encryption)?)
    {
        found.unread(None, Unread::Encrypted)?;
    }
    input.rewind()?;
    let utf16 = text::utf16(head);
    if utf16.is_none() && !may_hold_value(input)? {
        return Ok(true);
    }
    input.rewind()?;
    let mut source = Source::new(match utf16 {
        Some(encoding) => Box::new(to_utf8(input, encoding)),
        None => Box::new(input),
    });
    match first {
        b'<' => report(&mut xml::Xml::new(&mut source), found)?,
        _ => report(&mut json::Json::new(&mut source), found)?,
    }
    Ok(source.finish().map(|()| true)?)
}

/// The first character after white space, comments and the fence of a Markdown block.
fn first_mark(mut text: &[u8]) -> u8 {
    loop {
        text = text.trim_ascii_start();
        let end: &[u8] = match text {
            [] => return b'<',
            [b'/', b'*', ..] => b"*/",
            [b'/', b'/', ..] | [b'#', ..] | [b'`', b'`', b'`', ..] => b"\n",
            [first, ..] => return *first,
        };
        // A comment may outlast the head.
        let Some(at) = memchr::memmem::find(text, end) else { return b'{' };
        text = &text[at + end.len()..];
    }
}

/// The element that the manifest of an OpenDocument has for each encrypted member.
fn names_encryption(text: &[u8]) -> bool {
    text::contains(text, b":encryption-data") || text::contains(text, b"<encryption-data")
}

/// A quick look that spares most documents, and most members of an Office file, from being read byte by byte.
fn may_hold_value(input: &mut dyn Input) -> io::Result<bool> {
    static IN_VALUE: LazyLock<[bool; 256]> = LazyLock::new(|| {
        let in_value = |byte: u8| digit(byte).is_some() || byte.is_ascii_whitespace() || b"&#;\\".contains(&byte);
        std::array::from_fn(|byte| in_value(byte as u8))
    });
    let in_value = &*IN_VALUE;
    let (mut window, mut declaration) = (Vec::with_capacity(65 << 10), 8);
    while input.take(64 << 10).read_to_end(&mut window)? > 0 {
        // Comments, CDATA and instructions can cut a value into short runs.
        let rest = window.get(std::mem::take(&mut declaration)..).unwrap_or_default();
        if [&b"<!"[..], b"<?", b"ilename=", b"ileName="].iter().any(|mark| text::contains(rest, mark)) {
            return Ok(true);
        }
        let mut at = 0;
        while let Some(run) = window.get(at..at + SHORTEST) {
            let Some(other) = run.iter().rposition(|&byte| !in_value[usize::from(byte)]) else { return Ok(true) };
            at += other + 1;
        }
        window.drain(..window.len().saturating_sub(SHORTEST));
    }
    Ok(false)
}

/// A digit or the padding of base64, with the alphabet for URLs turned into the standard one.
fn digit(byte: u8) -> Option<u8> {
    match byte {
        b'-' => Some(b'+'),
        b'_' => Some(b'/'),
        _ => (is_base64(byte) || byte == b'=').then_some(byte),
    }
}

fn is_file_name(name: &[u8]) -> bool {
    name.eq_ignore_ascii_case(b"filename") || name.eq_ignore_ascii_case(b"file_name")
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Value,
    /// A character that base64 does not have.
    Other(u8),
    Long,
}

/// Adds the value's next digits to `digits`, and counts the spaces among them.
fn gather(values: &mut impl Values, digits: &mut Vec<u8>, spaces: &mut usize) -> End {
    let mut after_digit = false;
    while digits.len() < LONG {
        let Some(byte) = values.next_char() else { return End::Value };
        match digit(byte) {
            Some(digit) => digits.push(digit),
            None if byte.is_ascii_whitespace() => *spaces += usize::from(byte == b' ' && after_digit),
            None => return End::Other(byte),
        }
        after_digit = !byte.is_ascii_whitespace();
    }
    End::Long
}

/// Where in a value a run of digits starts.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    Value,
    /// After a tag of XML that the value quotes, as an envelope does with an invoice.
    Tag,
    /// After the `;base64,` of a data: URI, which may stand in a style sheet or a script.
    Uri,
}

/// Goes on from the `end` of a run to the next place in the value where one can start.
fn next_start(values: &mut impl Values, end: End) -> Option<Start> {
    const MARK: &[u8] = b";base64,";
    let (mut byte, mut matched) = (if let End::Other(byte) = end { byte } else { return None }, 0);
    while byte != b'>' {
        if byte.to_ascii_lowercase() == MARK[matched] {
            matched += 1;
        } else if byte != b' ' {
            matched = usize::from(byte == b';');
        }
        if matched == MARK.len() {
            return Some(Start::Uri);
        }
        byte = values.next_char()?;
    }
    Some(Start::Tag)
}

fn report(values: &mut impl Values, found: &mut dyn Found) -> Result<(), Failure> {
    let (mut digits, mut short) = (Vec::new(), ShortValues::default());
    while values.next_value() {
        let mut next = Some(Start::Value);
        while let Some(start) = next {
            let end = run(values, start, &mut digits, &mut short, found)?;
            next = next_start(values, end);
        }
        while values.next_char().is_some() {}
    }
    Ok(short.flush(found)?)
}

/// Reads one run of digits, and reports it if it can be a file.
fn run(
    values: &mut impl Values,
    start: Start,
    digits: &mut Vec<u8>,
    short: &mut ShortValues,
    found: &mut dyn Found,
) -> Result<End, Failure> {
    let mut spaces = 0;
    digits.clear();
    let mut end = gather(values, digits, &mut spaces);
    let named = start != Start::Tag && !values.file_name().is_empty();
    let padding = digits.iter().rev().take(2).filter(|&&digit| digit == b'=').count();
    let enough = digits.len() - padding >= SHORTEST
        || (named && spaces == 0 && !digits.is_empty() && digits.len().is_multiple_of(4));
    // A long run of zeros is all `A`, which says nothing of what follows.
    let is_hex = end != End::Long && !named && digits.iter().all(u8::is_ascii_hexdigit);
    let is_whole =
        matches!((start, end), (Start::Uri, _) | (_, End::Value | End::Long) | (Start::Tag, End::Other(b'<')));
    if enough && is_whole && !is_hex {
        let name = String::from_utf8_lossy(if named { values.file_name() } else { values.name() }).into_owned();
        if end == End::Long {
            let rest = batches(|out| {
                end = gather(values, out, &mut spaces);
                Ok(end == End::Long)
            });
            file(&name, &mut base64(BufReader::new(digits.as_slice().chain(rest))), found)?;
        } else {
            let mut bytes = Vec::new();
            base64(digits.as_slice()).read_to_end(&mut bytes)?;
            if named || has_type(&bytes) {
                file(&name, &mut bytes.as_slice(), found)?;
            } else if spaces * 16 < digits.len() {
                // With more spaces than that, it is a sentence without punctuation.
                short.add(&name, &bytes, found)?;
            }
        }
    }
    Ok(end)
}

fn file(name: &str, content: &mut dyn Read, found: &mut dyn Found) -> Result<(), Stop> {
    match name {
        // Office keeps a second copy of each shape and field here, which nobody would call a file.
        "gfxdata" | "fldData" => found.piece(name, Reach::Doubtful, content),
        _ => found.part(name, Reach::Doubtful, content),
    }
}

fn has_type(bytes: &[u8]) -> bool {
    // Words decode to high bytes, which would pass for text in some code page.
    if text::is_text(bytes) {
        return str::from_utf8(bytes).is_ok();
    }
    let media_type = kind::media_type(&mut Cursor::new(bytes), bytes);
    !matches!(media_type.as_str(), "application/octet-stream" | "application/x-x509-ca-cert")
}

/// Short values of no known type. Most are keys and signatures, and a document can have thousands.
#[derive(Default)]
struct ShortValues {
    alone: usize,
    joined: Vec<u8>,
}

impl ShortValues {
    fn add(&mut self, name: &str, bytes: &[u8], found: &mut dyn Found) -> Result<(), Stop> {
        const SIGNING: &str = "signature digest hash cert modulus key crl ocsp x5c";
        let lower = name.to_ascii_lowercase();
        if self.alone < MOST_ALONE && !SIGNING.split(' ').any(|word| lower.contains(word)) {
            self.alone += 1;
            return found.piece(name, Reach::Doubtful, &mut &*bytes);
        }
        // The label keeps random bytes from starting the piece like a container.
        self.joined.extend(b"\0value\0");
        self.joined.extend(bytes);
        if self.joined.len() > 4 << 20 { self.flush(found) } else { Ok(()) }
    }

    fn flush(&mut self, found: &mut dyn Found) -> Result<(), Stop> {
        match std::mem::take(&mut self.joined) {
            joined if joined.is_empty() => Ok(()),
            joined => found.piece("values", Reach::Doubtful, &mut joined.as_slice()),
        }
    }
}
