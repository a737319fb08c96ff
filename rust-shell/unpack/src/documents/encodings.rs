//! Streams that undo transfer encodings. Like mail programs, they pass over what does not belong.

use std::io::{self, BufRead, Cursor, Read};

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

const LONGEST_LINE: u64 = 64 << 10;

/// A stream whose bytes `fill` adds batch by batch, until it returns false.
pub fn batches(fill: impl FnMut(&mut Vec<u8>) -> io::Result<bool>) -> impl Read {
    Batches { fill, batch: Cursor::default(), more: true }
}

struct Batches<F> {
    fill: F,
    batch: Cursor<Vec<u8>>,
    more: bool,
}

impl<F: FnMut(&mut Vec<u8>) -> io::Result<bool>> Read for Batches<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.more && self.batch.fill_buf()?.is_empty() {
            self.batch.set_position(0);
            self.batch.get_mut().clear();
            self.more = (self.fill)(self.batch.get_mut())?;
        }
        self.batch.read(buffer)
    }
}

/// Replaces `line` with the next one, or with as much of it as is safe to hold. Returns false at the end.
pub fn read_line(input: &mut (impl BufRead + ?Sized), line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    Ok(input.take(LONGEST_LINE).read_until(b'\n', line)? > 0)
}

pub fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/'
}

/// Decodes `digits`, which hold no padding and nothing else outside the alphabet.
pub fn decode_base64(digits: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
    const LENIENT: GeneralPurposeConfig = GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(base64::engine::DecodePaddingMode::Indifferent);
    const ENGINE: GeneralPurpose = GeneralPurpose::new(&base64::alphabet::STANDARD, LENIENT);
    // A lone last digit is less than a byte.
    let whole = digits.len() - usize::from(digits.len() % 4 == 1);
    ENGINE.decode_vec(&digits[..whole], out).map_err(io::Error::other)
}

/// Goes on after padding, as some programs encode a file in several runs.
pub fn base64(mut text: impl BufRead) -> impl Read {
    let mut digits = Vec::new();
    batches(move |out| {
        let chunk = text.fill_buf()?;
        let chunk = &chunk[..chunk.len().min(16 << 10)];
        for &byte in chunk {
            if is_base64(byte) {
                digits.push(byte);
            } else if byte == b'=' && digits.len() % 4 > 1 {
                decode_base64(&digits, out)?;
                digits.clear();
            }
        }
        let length = chunk.len();
        let ready = if length == 0 { digits.len() } else { digits.len() / 4 * 4 };
        decode_base64(&digits[..ready], out)?;
        digits.drain(..ready);
        text.consume(length);
        Ok(length > 0)
    })
}

pub fn quoted_printable(mut text: impl BufRead) -> impl Read {
    let mut line = Vec::new();
    batches(move |out| {
        let more = read_line(&mut text, &mut line)?;
        // The cut of an overlong line must not split an escape.
        while !line.ends_with(b"\n") && line.iter().rev().take(2).any(|&byte| byte == b'=') {
            let Some(&byte) = text.fill_buf()?.first() else { break };
            text.consume(1);
            line.push(byte);
            if byte == b'=' {
                break;
            }
        }
        let mut rest = line.trim_ascii_end().strip_suffix(b"=").unwrap_or(&line);
        while let [byte, after @ ..] = rest {
            let escaped = after.get(..2).filter(|_| *byte == b'=').and_then(|digits| number(digits, 16));
            out.push(escaped.map_or(*byte, |value| value as u8));
            rest = &after[escaped.map_or(0, |_| 2)..];
        }
        Ok(more)
    })
}

pub fn number(digits: &[u8], radix: u32) -> Option<u32> {
    digits.iter().try_fold(0u32, |sum, &digit| sum.checked_mul(radix)?.checked_add(char::from(digit).to_digit(radix)?))
}

pub fn to_utf8(text: impl Read, encoding: &'static Encoding) -> impl Read {
    DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(text)
}
