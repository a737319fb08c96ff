//! Mail and mbox, split line by line so that no attachment is ever held in memory.

use std::io::{BufRead, Read, SeekFrom};

use mail_parser::{HeaderName, MessageParser, MimeHeaders};

use super::encodings::{base64, batches, is_base64, quoted_printable, read_line, to_utf8};
use super::{Failure, cms, uuencode};
use crate::found::{Found, Input, Reach, Unread};
use crate::kind::{mail, text};

const MOST_BOUNDARIES: usize = 100;
const MOST_FIELD_BYTES: usize = 1 << 20;

pub(super) fn open(input: &mut dyn Input, head: &[u8], found: &mut dyn Found) -> Result<bool, Failure> {
    if text::has_mac_lines(head) && text::is_text(head) && mail::has_parts(&text::without_mac_lines(head)) {
        input.rewind()?;
        let mut line = Vec::new();
        let mut lines = batches(|out| read_line(input, &mut line).inspect(|_| *out = text::without_mac_lines(&line)));
        found.piece("message", Reach::Doubtful, &mut lines)?;
    }
    if !mail::has_parts(&text::as_utf8(head)) {
        return Ok(false);
    }
    input.rewind()?;
    match text::utf16(head) {
        Some(encoding) => found.piece("message", Reach::Doubtful, &mut to_utf8(input, encoding))?,
        None => split(input, mail::is_mbox(head), found)?,
    }
    Ok(true)
}

enum Place {
    /// In a header, of which only the `Content-` fields are kept.
    Header {
        fields: Vec<u8>,
        keep: bool,
    },
    Body {
        start: u64,
        body: Body,
    },
    /// Before the first boundary of a multipart, or after the last.
    Outside,
}

impl Place {
    fn header() -> Self {
        Self::Header { fields: Vec::new(), keep: false }
    }
}

fn split(input: &mut dyn Input, mbox: bool, found: &mut dyn Found) -> Result<(), Failure> {
    let (mut place, mut boundaries) = (Place::header(), Vec::<String>::new());
    let (mut line, mut at, mut line_break, mut after_blank) = (Vec::new(), 0, 1, false);
    while read_line(input, &mut line)? {
        let (start, line_start) = (at, line_break > 0);
        at += line.len() as u64;
        let blank = line_start && matches!(&line[..], b"\n" | b"\r\n");
        let next = if mbox && after_blank && line.starts_with(b"From ") {
            Some(Place::header())
        } else {
            line_start.then(|| cross_boundary(&line, &mut boundaries)).flatten()
        };
        if let Some(next) = next {
            // The line break before a boundary belongs to the boundary.
            finish(std::mem::replace(&mut place, next), start - line_break, input, found)?;
            input.seek(SeekFrom::Start(at))?;
        } else if line_start && !matches!(place, Place::Body { .. }) && starts_armor(&line) {
            place = Place::Body { start, body: Body { encodings: vec![Encoding::Plain], ..Body::default() } };
        } else if let Place::Header { fields, keep } = &mut place {
            let line = text::without_bom(&line);
            let field = mail::field_name(line);
            let continued = !line_start || line.starts_with(b" ") || line.starts_with(b"\t");
            // Some programs end a header at the first line that is no field, and others read on.
            let stray = !blank && !continued && field.is_none() && std::mem::take(keep) && names_encoding(fields);
            if (blank && start > 0) || stray {
                let body = Body::new(fields, &mut boundaries);
                place = body.map_or(Place::Outside, |body| Place::Body { start: if stray { start } else { at }, body });
            } else {
                if let Some(name) = field.filter(|_| !continued) {
                    *keep = name.to_ascii_lowercase().starts_with(b"content-");
                }
                fields.extend(if *keep { line } else { b"" });
                if fields.len() > MOST_FIELD_BYTES || boundaries.len() > MOST_BOUNDARIES {
                    return Err(Failure::TooLarge);
                }
            }
        }
        after_blank = blank;
        line_break = u64::from(line.ends_with(b"\n")) + u64::from(line.ends_with(b"\r\n"));
    }
    finish(place, at, input, found)
}

/// Tools for uuencode and PEM find their block anywhere in a text, also where a mail has no body.
fn starts_armor(line: &[u8]) -> bool {
    uuencode::name(line).is_some() || cms::is_pem_start(line)
}

fn names_encoding(fields: &[u8]) -> bool {
    text::contains(&fields.to_ascii_lowercase(), b"content-transfer-encoding")
}

/// Where `line` leads if it is one of the open boundaries. An outer one also closes those inside it.
fn cross_boundary(line: &[u8], boundaries: &mut Vec<String>) -> Option<Place> {
    let line = line.strip_prefix(b"--")?.trim_ascii_end();
    let (depth, last) = boundaries.iter().enumerate().rev().find_map(|(depth, boundary)| {
        let rest = line.strip_prefix(boundary.trim_end().as_bytes())?;
        matches!(rest, b"" | b"--").then_some((depth, !rest.is_empty()))
    })?;
    boundaries.truncate(depth + usize::from(!last));
    Some(if last { Place::Outside } else { Place::header() })
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Encoding {
    Plain,
    Base64,
    QuotedPrintable,
}

/// What a header says of its body. Programs disagree on which of two like fields counts, so each does.
#[derive(Default)]
struct Body {
    name: Option<String>,
    encodings: Vec<Encoding>,
    partial: bool,
}

impl Body {
    /// Adds the boundary of a multipart, which has no body of its own.
    fn new(fields: &mut Vec<u8>, boundaries: &mut Vec<String>) -> Option<Self> {
        fields.extend(b"\r\n");
        let message = MessageParser::new().parse_headers(fields).unwrap_or_default();
        let part = message.parts.first();
        let mut body = Self { name: part.and_then(|part| part.attachment_name()).map(Into::into), ..Self::default() };
        let mut leaves = Vec::new();
        for header in part.iter().flat_map(|part| &part.headers) {
            if let (HeaderName::ContentType, Some(kind)) = (&header.name, header.value.as_content_type()) {
                let boundary = kind.attribute("boundary").filter(|_| kind.ctype() == "multipart");
                boundaries.extend(boundary.map(Into::into));
                leaves.push(boundary.is_none());
                body.partial |= kind.ctype() == "message" && kind.subtype() == Some("partial");
                if kind.ctype() != "text" {
                    body.name.get_or_insert_with(|| "attachment".into());
                }
            } else if header.name == HeaderName::ContentTransferEncoding {
                body.encodings.push(match header.value.as_text().unwrap_or_default().to_ascii_lowercase() {
                    value if value.contains("base64") => Encoding::Base64,
                    value if value.contains("quoted-printable") => Encoding::QuotedPrintable,
                    _ => Encoding::Plain,
                });
            }
        }
        body.encodings.sort();
        body.encodings.dedup();
        if body.encodings.is_empty() {
            body.encodings.push(Encoding::Plain);
        }
        (leaves.is_empty() || leaves.contains(&true) || body.encodings.contains(&Encoding::Base64)).then_some(body)
    }
}

/// Reports the body, if any, that ends at `end`.
fn finish(place: Place, end: u64, input: &mut dyn Input, found: &mut dyn Found) -> Result<(), Failure> {
    let Place::Body { start, body } = place else { return Ok(()) };
    if body.partial {
        found.unread(body.name.as_deref(), Unread::UnsupportedContainer)?;
    }
    for encoding in body.encodings.into_iter().filter(|_| end > start) {
        input.seek(SeekFrom::Start(start))?;
        let raw = (&mut *input).take(end - start);
        let mut content: Box<dyn Read> = match encoding {
            Encoding::Plain => Box::new(raw),
            Encoding::Base64 => Box::new(base64(raw)),
            Encoding::QuotedPrintable => Box::new(quoted_printable(raw)),
        };
        match &body.name {
            Some(name) => found.part(name, Reach::Doubtful, &mut content)?,
            None => found.piece("body", Reach::Doubtful, &mut content)?,
        }
        drop(content);
        if encoding == Encoding::Base64 {
            up_to_padding(input, start, end, found)?;
        }
    }
    Ok(())
}

/// Some programs stop at the padding of base64. If more follows, such as a list's footer, that is a second reading.
fn up_to_padding(input: &mut dyn Input, start: u64, end: u64, found: &mut dyn Found) -> Result<(), Failure> {
    input.seek(SeekFrom::Start(start))?;
    let mut raw = (&mut *input).take(end - start);
    let length = raw.skip_until(b'=')?;
    if raw.bytes().map_while(Result::ok).any(is_base64) {
        input.seek(SeekFrom::Start(start))?;
        found.piece("body", Reach::Doubtful, &mut base64(input.take(length as u64)))?;
    }
    Ok(())
}
