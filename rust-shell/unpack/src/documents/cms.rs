//! The content of CMS (PKCS #7) envelopes, read as a stream of BER elements.

use std::io::{self, BufRead, BufReader, Read};

use flate2::read::ZlibDecoder;
use memchr::memmem;

use super::Failure;
use super::encodings::{base64, batches, is_base64, read_line};
use crate::found::{Found, Input, Reach, Unread};
use crate::kind::cms::{Content, content, content_of};
use crate::kind::{mail, text};

const END_OF_CONTENTS: u8 = 0;
const OCTET_STRING: u8 = 0x04;
const OBJECT_IDENTIFIER: u8 = 0x06;
const CONSTRUCTED: u8 = 0x20;
const EXPLICIT_0: u8 = 0xa0;

pub(super) fn open(input: &mut dyn Input, head: &[u8], found: &mut dyn Found) -> Result<bool, Failure> {
    if content_of(head).is_some() {
        input.rewind()?;
        return envelope(input, found);
    }
    let start = text::without_bom(head).trim_ascii_start();
    if start.starts_with(b"M") && start.iter().take(16).all(|&byte| is_base64(byte)) {
        input.rewind()?;
        if envelope(&mut base64(&mut *input), found)? {
            return Ok(true);
        }
    }
    // The bodies of a mail come here by themselves.
    let begins = |at| is_pem_start(&head[at..]);
    if !memmem::find_iter(head, b"-----BEGIN ").any(begins) || !text::is_text(head) || mail::has_parts(head) {
        return Ok(false);
    }
    input.rewind()?;
    let (mut line, mut opened) = (Vec::new(), false);
    while read_line(input, &mut line)? {
        if let Some(at) = memmem::find(&line, b"-----BEGIN ").filter(|&at| is_pem_start(&line[at..])) {
            // Some programs write the whole block on one line.
            let rest = memmem::find(&line[at + 5..], b"-----").map_or(&[][..], |end| &line[at + end + 10..]);
            opened |= envelope(&mut base64(BufReader::new(until_dash(rest.chain(&mut *input)))), found)?;
        }
    }
    Ok(opened)
}

pub(super) fn is_pem_start(line: &[u8]) -> bool {
    line.strip_prefix(b"-----BEGIN ").is_some_and(|label| {
        [&b"CMS"[..], b"PKCS7", b"PKCS #7", b"P7M", b"SIGNED"].iter().any(|known| label.starts_with(known))
    })
}

fn until_dash(mut text: impl BufRead) -> impl Read {
    batches(move |out| {
        let chunk = text.fill_buf()?;
        out.extend(&chunk[..memchr::memchr(b'-', chunk).unwrap_or(chunk.len()).min(16 << 10)]);
        text.consume(out.len());
        Ok(!out.is_empty())
    })
}

/// Content is an octet string in a `[0]` after its type. Looking for that shape in all elements, and not for a place,
/// serves signed, digested, authenticated and compressed data alike.
fn envelope(input: &mut dyn Read, found: &mut dyn Found) -> Result<bool, Failure> {
    let mut start = Vec::new();
    input.take(32).read_to_end(&mut start)?;
    let Some(outer) = content_of(&start) else { return Ok(false) };
    let mut ber = Ber { input: &mut BufReader::new(start.as_slice().chain(input)), at: 0 };
    let (mut before, mut kind) = ([0, 0], None);
    let mut untyped = outer == Content::TimeStamped;
    while let Some((tag, length)) = ber.header()? {
        if tag == EXPLICIT_0 && before[1] == OBJECT_IDENTIFIER && kind == Some(Content::Encrypted) {
            found.unread(None, Unread::Encrypted)?;
            break;
        } else if tag & !CONSTRUCTED == OCTET_STRING && (before == [OBJECT_IDENTIFIER, EXPLICIT_0] || untyped) {
            let mut octets = ber.octets(tag, length);
            if outer == Content::Compressed {
                found.part("content", Reach::Doubtful, &mut ZlibDecoder::new(&mut octets))?;
            } else if std::mem::take(&mut untyped) || kind == Some(Content::Data) {
                found.part("content", Reach::Doubtful, &mut octets)?;
            } else {
                found.piece("content", Reach::Doubtful, &mut octets)?;
            }
            io::copy(&mut octets, &mut io::sink())?;
        } else if tag & CONSTRUCTED == 0 {
            let (mut value, mut first) = ((&mut ber).take(length.unwrap_or(0)), Vec::new());
            (&mut value).take(16).read_to_end(&mut first)?;
            io::copy(&mut value, &mut io::sink())?;
            kind = content(&first).filter(|_| tag == OBJECT_IDENTIFIER);
        }
        before = [before[1], tag];
    }
    Ok(true)
}

struct Ber<'a> {
    input: &'a mut dyn Read,
    at: u64,
}

impl Read for Ber<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.at += count as u64;
        Ok(count)
    }
}

impl Ber<'_> {
    fn byte(&mut self) -> io::Result<Option<u8>> {
        let mut byte = [0];
        Ok((self.read(&mut byte)? == 1).then_some(byte[0]))
    }

    /// The next element's tag, and its length unless that is indefinite.
    fn header(&mut self) -> io::Result<Option<(u8, Option<u64>)>> {
        let Some(tag) = self.byte()? else { return Ok(None) };
        while tag & 0x1f == 0x1f && self.byte()?.is_some_and(|more| more >= 0x80) {}
        Ok(match self.byte()? {
            None => None,
            Some(0x80) => Some((tag, None)),
            Some(short @ ..0x80) => Some((tag, Some(short.into()))),
            Some(long) => {
                let mut length = 0u64;
                for _ in 0x80..long {
                    length = length.saturating_mul(256).saturating_add(self.byte()?.unwrap_or(0).into());
                }
                Some((tag, Some(length)))
            }
        })
    }

    /// The value of the octet string whose header was just read. Streamed BER cuts it into chunks, which may nest.
    fn octets(&mut self, tag: u8, length: Option<u64>) -> impl Read {
        let (mut first, mut left, mut ends) = (Some((tag, length)), 0, Vec::new());
        batches(move |out| {
            if left > 0 {
                left -= self.take(left.min(64 << 10)).read_to_end(out)? as u64;
                return Ok(!out.is_empty());
            }
            while ends.pop_if(|end| *end <= self.at).is_some() {}
            let next = if first.is_some() || ends.is_empty() { first.take() } else { self.header()? };
            match next {
                None => return Ok(false),
                Some((END_OF_CONTENTS, Some(0))) => drop(ends.pop()),
                Some((tag, Some(length))) if tag & CONSTRUCTED == 0 => left = length,
                Some((tag, length)) if tag & CONSTRUCTED != 0 && ends.len() < 64 => {
                    ends.push(self.at.saturating_add(length.unwrap_or(u64::MAX)));
                }
                Some(_) => return Err(io::ErrorKind::InvalidData.into()),
            }
            Ok(true)
        })
    }
}
