//! The file in an OpenPGP message that is signed or stored, but not encrypted, as by `gpg --sign`.

use std::io::{self, BufReader, Read};

use bzip2::read::BzDecoder;
use flate2::read::{DeflateDecoder, ZlibDecoder};

use super::Failure;
use super::encodings::{base64, batches, read_line};
use crate::found::{Found, Input, Reach, Unread};

const SIGNATURE: u8 = 2;
const ONE_PASS_SIGNATURE: u8 = 4;
const COMPRESSED: u8 = 8;
const LITERAL: u8 = 11;

const MOST_PACKETS: usize = 32;

const ARMOR: &[u8] = b"-----BEGIN PGP MESSAGE-----";

/// A message has no magic number, so it is one only if its packets lead to a file.
pub(super) fn open(input: &mut dyn Input, head: &[u8], found: &mut dyn Found) -> Result<bool, Failure> {
    if head.starts_with(ARMOR) {
        return armored(input, found).map(|()| true);
    }
    if !matches!(head.first(), Some(0x88..=0x8a | 0x90 | 0xa0..=0xa3 | 0xac..=0xaf | 0xc2 | 0xc4 | 0xc8 | 0xcb)) {
        return Ok(false);
    }
    input.rewind()?;
    let (name, mut content) = match literal(Box::new(input)) {
        Ok(file) => file,
        Err(error) if error.kind() == io::ErrorKind::Unsupported => return Err(Failure::Unreadable),
        Err(_) => return Ok(false),
    };
    found.part(&name, Reach::Doubtful, &mut content)?;
    // An archive may still follow, so the search goes on.
    Ok(false)
}

/// Armor says that there is a message, so one that leads to no file is taken to be encrypted.
fn armored(input: &mut dyn Input, found: &mut dyn Found) -> Result<(), Failure> {
    input.rewind()?;
    let mut line = Vec::new();
    while read_line(input, &mut line)? {
        if !line.starts_with(ARMOR) {
            continue;
        }
        // Headers have a colon, and the checksum and the last line end the digits.
        let digits = batches(|out| {
            let more = read_line(input, out)? && !out.starts_with(b"=") && !out.starts_with(b"-");
            if !more || out.contains(&b':') {
                out.clear();
            }
            Ok(more)
        });
        match literal(Box::new(base64(BufReader::new(digits)))) {
            Ok((name, mut content)) => found.part(&name, Reach::Doubtful, &mut content)?,
            Err(_) => found.unread(None, Unread::Encrypted)?,
        }
    }
    Ok(())
}

type Stream<'a> = Box<dyn Read + 'a>;

fn literal(mut input: Stream) -> io::Result<(String, Stream)> {
    let mut is_packed = false;
    for _ in 0..MOST_PACKETS {
        let first = number(&mut input, 1)? as u8;
        let (tag, length) = match first {
            0xc0.. => (first & 63, new_length(&mut input)?),
            0x80.. if first & 3 == 3 => (first >> 2 & 15, (u64::MAX, false)),
            0x80.. => (first >> 2 & 15, (number(&mut input, 1 << (first & 3))?, false)),
            _ => break,
        };
        match tag {
            SIGNATURE | ONE_PASS_SIGNATURE if length.0 < 1 << 16 => {
                io::copy(&mut body(&mut input, length), &mut io::sink())?;
            }
            // No program packs twice, and the layers could multiply work that no limit sees.
            COMPRESSED if is_packed => return Err(io::ErrorKind::Unsupported.into()),
            COMPRESSED => {
                is_packed = true;
                let mut packed = body(input, length);
                input = match number(&mut packed, 1)? {
                    0 => Box::new(packed),
                    1 => Box::new(DeflateDecoder::new(packed)),
                    2 => Box::new(ZlibDecoder::new(packed)),
                    3 => Box::new(BzDecoder::new(packed)),
                    _ => break,
                };
            }
            // A format, a name and a date come before the file.
            LITERAL => {
                let (mut content, mut start) = (body(input, length), [0; 2]);
                content.read_exact(&mut start)?;
                let mut name = vec![0; start[1].into()];
                content.read_exact(&mut name)?;
                number(&mut content, 4)?;
                if !b"btum".contains(&start[0]) {
                    break;
                }
                let name = if name.is_empty() { "content".into() } else { String::from_utf8_lossy(&name) };
                return Ok((name.into_owned(), Box::new(content)));
            }
            _ => break,
        }
    }
    Err(io::ErrorKind::InvalidData.into())
}

fn number(input: &mut impl Read, width: usize) -> io::Result<u64> {
    let mut bytes = [0; 8];
    input.read_exact(&mut bytes[8 - width..])?;
    Ok(u64::from_be_bytes(bytes))
}

/// The length of a chunk, and whether another follows it.
fn new_length(input: &mut impl Read) -> io::Result<(u64, bool)> {
    Ok(match number(input, 1)? {
        short @ ..192 => (short, false),
        high @ ..224 => (((high - 192) << 8) + number(input, 1)? + 192, false),
        power @ ..255 => (1 << (power & 31), true),
        _ => (number(input, 4)?, false),
    })
}

fn body(mut input: impl Read, (mut left, mut goes_on): (u64, bool)) -> impl Read {
    batches(move |out| {
        if left == 0 && goes_on {
            (left, goes_on) = new_length(&mut input)?;
        }
        left -= (&mut input).take(left.min(4096)).read_to_end(out)? as u64;
        Ok(!out.is_empty())
    })
}
