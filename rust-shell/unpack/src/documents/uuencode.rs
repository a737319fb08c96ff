//! Files that stand uuencoded in a text, such as the body of a mail.

use std::io::{self, BufReader, Read};

use memchr::memmem;

use super::Failure;
use super::encodings::{base64, batches, decode_base64, read_line};
use crate::found::{Found, Input, Reach};
use crate::kind::{mail, text};

/// How `uuencode -m` begins.
const IN_BASE64: &[u8] = b"begin-base64 ";

pub(super) fn open(input: &mut dyn Input, head: &[u8], found: &mut dyn Found) -> Result<bool, Failure> {
    let has_block = |text: &[u8]| memmem::find_iter(text, b"\nbegin").any(|at| name(&text[at + 1..]).is_some());
    let is_long = head.len() >= text::HEAD;
    let may_have_block = text::is_text(head)
        && (name(head).is_some() || has_block(head) || (is_long && text::occurs(input, has_block)?));
    // The bodies of a mail come here by themselves.
    if !may_have_block || mail::has_parts(head) {
        return Ok(false);
    }
    input.rewind()?;
    let mut line = Vec::new();
    while read_line(input, &mut line)? {
        if let Some(name) = name(&line) {
            let name = String::from_utf8_lossy(name.trim_ascii());
            if line.starts_with(IN_BASE64) {
                found.part(&name, Reach::Doubtful, &mut base64(BufReader::new(base64_lines(input))))?;
            } else {
                found.part(&name, Reach::Doubtful, &mut content(input))?;
            }
        }
    }
    Ok(true)
}

/// What follows `begin 644 `.
pub(super) fn name(line: &[u8]) -> Option<&[u8]> {
    let rest = line.strip_prefix(b"begin ").or_else(|| line.strip_prefix(IN_BASE64))?;
    let mode = rest.iter().take_while(|digit| matches!(digit, b'0'..=b'7')).count();
    rest[mode..].strip_prefix(b" ").filter(|_| mode > 0)
}

fn base64_lines(input: &mut dyn Input) -> impl Read {
    batches(move |out| Ok(read_line(input, out)? && !out.starts_with(b"====")))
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
