//! Tells text from other bytes, in the encodings that programs save.

use std::borrow::Cow;
use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use crate::found::Input;

/// How much of a file the walk gives as its head. A shorter head is the whole file.
pub const HEAD: usize = 64 << 10;

/// Whether the start has hardly any control characters. Exports from databases do have a stray one.
pub fn is_text(head: &[u8]) -> bool {
    let start = &head[..head.len().min(4096)];
    // Every reader asks this of every part. Without branches and in a narrow type, it is counted in vector registers.
    let is_control = |byte: u8| (byte < 9) | (byte.wrapping_sub(0x0e) < 12) | (byte.wrapping_sub(0x1c) < 4);
    let controls = usize::from(start.iter().map(|&byte| u16::from(is_control(byte))).sum::<u16>());
    controls * 100 <= start.len() || (controls == 1 && start.len() >= 32 && start.contains(&b'\n'))
}

/// Known by a byte order mark, or by ASCII with a NUL beside each character.
pub fn utf16(head: &[u8]) -> Option<&'static Encoding> {
    let ascii = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let all = |low: usize| head.len() >= 16 && head[..16].chunks(2).all(|unit| ascii(unit[low]) && unit[1 - low] == 0);
    match head {
        [0xff, 0xfe, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] => Some(UTF_16BE),
        _ if all(0) => Some(UTF_16LE),
        _ if all(1) => Some(UTF_16BE),
        _ => None,
    }
}

/// `head` without a byte order mark, and in an encoding that extends ASCII.
pub fn as_utf8(head: &[u8]) -> Cow<'_, [u8]> {
    match utf16(head) {
        Some(encoding) => encoding.decode(head).0.into_owned().into_bytes().into(),
        None => without_bom(head).into(),
    }
}

/// Whether the first line ends in a carriage return alone, as on old Macs.
pub fn has_mac_lines(text: &[u8]) -> bool {
    memchr::memchr2(b'\r', b'\n', text).is_some_and(|at| matches!(text[at..], [b'\r', next, ..] if next != b'\n'))
}

/// Turns each carriage return that stands alone into a line feed.
pub fn without_mac_lines(text: &[u8]) -> Vec<u8> {
    let is_alone = |at: usize| text[at] == b'\r' && text.get(at + 1) != Some(&b'\n');
    (0..text.len()).map(|at| if is_alone(at) { b'\n' } else { text[at] }).collect()
}

pub fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text)
}

/// Whether `is_in` holds anywhere in `input`, for something of up to 64 bytes.
pub fn occurs(input: &mut dyn Input, is_in: impl Fn(&[u8]) -> bool) -> io::Result<bool> {
    input.rewind()?;
    let mut window = Vec::new();
    while input.take(64 << 10).read_to_end(&mut window)? > 0 {
        if is_in(&window) {
            return Ok(true);
        }
        window.drain(..window.len().saturating_sub(64));
    }
    Ok(false)
}

pub fn contains(bytes: &[u8], part: &[u8]) -> bool {
    memchr::memmem::find(bytes, part).is_some()
}
