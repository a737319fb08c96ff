//! Recognises mail by its header.

use super::text::{HEAD, without_bom};

const USUAL: &str = "from to cc date subject received return-path message-id mime-version delivered-to reply-to \
                     dkim-signature content-type";

pub fn is_mbox(head: &[u8]) -> bool {
    without_bom(head).starts_with(b"From ")
}

/// Whether a person would call this a mail.
pub fn is_mail(head: &[u8]) -> bool {
    let is_usual = |name: &&[u8]| USUAL.split(' ').any(|usual| name.eq_ignore_ascii_case(usual.as_bytes()));
    starts_with_field(head) && fields(head).filter(is_usual).count() + usize::from(is_mbox(head)) >= 2
}

/// Whether a mail program would decode a body, for which one field is enough.
pub fn has_parts(head: &[u8]) -> bool {
    let is_mime = |name: &[u8]| {
        name.eq_ignore_ascii_case(b"content-type") || name.eq_ignore_ascii_case(b"content-transfer-encoding")
    };
    // A header that fills the head can have that field further on.
    let endless = || head.len() >= HEAD && header(head).map(|line| line.len() + 1).sum::<usize>() > head.len();
    if starts_with_field(head) {
        return fields(head).any(is_mime) || is_mail(head) || endless();
    }
    // Apple Mail writes a length before the header, and other programs pass over such a line.
    let second_line = head[..head.len().min(200)].iter().position(|&byte| byte == b'\n').map(|end| &head[end + 1..]);
    second_line.is_some_and(|rest| is_mail(rest) && fields(head).any(is_mime))
}

/// The name of the field that `line` starts.
pub fn field_name(line: &[u8]) -> Option<&[u8]> {
    let length = line.iter().take(200).position(|byte| *byte == b':' || !byte.is_ascii_graphic())?;
    (length > 0 && line[length..].trim_ascii_start().starts_with(b":")).then(|| &line[..length])
}

fn fields(head: &[u8]) -> impl Iterator<Item = &[u8]> {
    header(head).filter_map(field_name)
}

fn starts_with_field(head: &[u8]) -> bool {
    let start = without_bom(head).trim_ascii_start();
    let is_word = |name: &[u8]| name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte));
    is_mbox(start) || field_name(start).is_some_and(is_word)
}

/// The lines before the first empty one.
fn header(head: &[u8]) -> impl Iterator<Item = &[u8]> {
    without_bom(head).trim_ascii_start().split(|&byte| byte == b'\n').take_while(|line| !matches!(line, [] | [b'\r']))
}
