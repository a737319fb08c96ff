//! The attachments of an iCalendar file, such as an invitation.

use std::io::{BufRead, BufReader};

use super::Failure;
use super::encodings::{base64, batches, read_line};
use crate::found::{Found, Input, Reach};
use crate::kind::text;

pub(super) fn open(input: &mut dyn Input, head: &[u8], found: &mut dyn Found) -> Result<bool, Failure> {
    if !starts(text::without_bom(head).trim_ascii_start(), b"BEGIN:VCALENDAR") {
        return Ok(false);
    }
    input.rewind()?;
    let mut line = Vec::new();
    while read_line(input, &mut line)? {
        if !starts(&line, b"ATTACH;") {
            continue;
        }
        // A long line is folded, and each continuation starts with a space.
        let mut is_first = true;
        let mut property = BufReader::new(batches(|out| {
            let mut skip = 0;
            if !std::mem::take(&mut is_first) {
                skip = usize::from(line.ends_with(b"\n"));
                let has_ended = skip == 1 && !matches!(input.fill_buf()?, [b' ' | b'\t', ..]);
                if has_ended || !read_line(input, &mut line)? {
                    return Ok(false);
                }
            }
            out.extend(line[skip..].trim_ascii_end());
            Ok(true)
        }));
        let parameters = parameters(&mut property)?;
        if parameters.to_ascii_uppercase().contains("BASE64") {
            let mut pairs = parameters.split(';').filter_map(|parameter| parameter.split_once('='));
            let name = pairs.find(|(key, _)| key.ends_with("FILENAME")).map_or("attachment", |(_, name)| name);
            found.part(name, Reach::Doubtful, &mut base64(property))?;
        }
    }
    Ok(true)
}

fn starts(text: &[u8], word: &[u8]) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

/// Reads up to the first colon outside quotes, where the value begins.
fn parameters(property: &mut impl BufRead) -> Result<String, Failure> {
    let (mut text, mut quoted) = (Vec::new(), false);
    for byte in std::io::Read::bytes(property) {
        match byte? {
            b'"' => quoted = !quoted,
            b':' if !quoted => break,
            _ if text.len() > 64 << 10 => return Err(Failure::TooLarge),
            byte => text.push(byte),
        }
    }
    Ok(String::from_utf8_lossy(&text).into_owned())
}
