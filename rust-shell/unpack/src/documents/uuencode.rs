//! Files that stand uuencoded in a text, such as the body of a mail.

use std::io::{self, Read};

use memchr::memmem;

use super::Failure;
use super::encodings::{batches, decode_base64, read_line};
use crate::found::{Found, Input, Reach};
use crate::kind::{mail, text};

pub(super) fn open(input: &mut dyn Input, head: &[u8], found: &mut dyn Found) -> Result<bool, Failure> {
    let begins = |at: usize| (at == 0 || head[at - 1] == b'\n') && name(&head[at..]).is_some();
    // The bodies of a mail come here by themselves.
    if !memmem::find_iter(head, b"begin ").any(begins) || !text::is_text(head) || mail::has_parts(head) {
        return Ok(false);
    }
    input.rewind()?;
    let mut line = Vec::new();
    while read_line(input, &mut line)? {
        if let Some(name) = name(&line) {
            found.part(&String::from_utf8_lossy(name.trim_ascii()), Reach::Doubtful, &mut content(input))?;
        }
    }
    Ok(true)
}

/// What follows `begin 644 `.
pub(super) fn name(line: &[u8]) -> Option<&[u8]> {
    let rest = line.strip_prefix(b"begin ")?;
    let mode = rest.iter().take_while(|digit| matches!(digit, b'0'..=b'7')).count();
    rest[mode..].strip_prefix(b" ").filter(|_| mode > 0)
}

/// Each line is a count of bytes, and then base64 in another alphabet.
fn content(input: &mut dyn Input) -> impl Read {
    const BASE64: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let value = |digit: &u8| usize::from(digit.wrapping_sub(b' ') & 63);
    let mut line = Vec::new();
    batches(move |out| -> io::Result<bool> {
        if !read_line(input, &mut line)? || line.trim_ascii_end() == b"end" {
            return Ok(false);
        }
        if let [count, digits @ ..] = line.trim_ascii_end() {
            decode_base64(&digits.iter().map(|digit| BASE64[value(digit)]).chain(*b"AA").collect::<Vec<_>>(), out)?;
            // Spaces are zeros, and those at the end of a line get lost in the mail.
            out.resize(value(count), 0);
        }
        Ok(true)
    })
}
