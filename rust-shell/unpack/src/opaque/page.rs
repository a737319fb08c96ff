//! The `data:` links of a web page, in a comment or a script too. Those in plain base64 are opened.

use std::io::{BufRead, Read};

use memchr::memmem;

use crate::blob::{Blob, CHUNK};
use crate::container::{Container, Member};
use crate::documents::encodings::{base64, is_base64};
use crate::found::Stop;

/// By these clamd knows a web page.
const TAGS: &str = "<html <!doctype <head <href <script <object <iframe <table <img <a";

/// Comes after the reader of XML values, and adds what that has not found.
pub fn read(container: &mut Container, blob: &Blob, head: &[u8]) -> Result<(), Stop> {
    let start = head[..head.len().min(1024)].to_ascii_lowercase();
    let has_tag = |at: usize| TAGS.split(' ').any(|tag| start[at..].starts_with(tag.as_bytes()));
    if !memchr::memchr_iter(b'<', &start).any(has_tag) {
        return Ok(());
    }
    for at in (0..blob.len()).step_by(CHUNK) {
        let chunk = blob.get(at, CHUNK + 4).to_ascii_lowercase();
        memmem::find_iter(&chunk, b"data:").try_for_each(|hit| link(container, blob, at + hit as u64))?;
    }
    Ok(())
}

const LONGEST_PLAIN_LINK: usize = 16 << 10;

fn link(container: &mut Container, blob: &Blob, at: u64) -> Result<(), Stop> {
    let before = blob.slice(0, at).get(at.saturating_sub(16), 16);
    let closers: &[u8] = match before.trim_ascii_end().last() {
        Some(b'"') => b"\"",
        Some(b'\'') => b"'",
        Some(b'(') => b")",
        Some(b'=' | b';') | None => b">",
        // The end of a word, or a key in a script.
        _ => return Ok(()),
    };
    let header = blob.get(at, 256).to_ascii_lowercase();
    let comma = memchr::memchr(b',', &header).filter(|&comma| header[..comma].ends_with(b";base64"));
    if let (None, Some(comma), [closer @ (b'"' | b'\'')]) = (comma, memchr::memchr(b',', &header), closers) {
        let text = blob.get(at + comma as u64 + 1, LONGEST_PLAIN_LINK);
        let length = memchr::memchr(*closer, &text);
        container.walk.spend(64 + length.unwrap_or(text.len()) as u64)?;
        if let Some(length) = length.filter(|_| !header[..comma].contains(closer)) {
            let content: Vec<u8> = percent_encoding::percent_decode(&text[..length]).collect();
            return container.add_decoded(Member { again: true, ..Member::named("link") }, &mut &content[..]).map(drop);
        }
    }
    let digits = blob.skip(at + comma.unwrap_or(0) as u64 + 1);
    let (mut input, is_digit) = (digits.reader(), |&byte: &u8| is_base64(byte) || b"= \t\r\n".contains(&byte));
    while let len @ 1.. = input.fill_buf().map_or(0, |bytes| bytes.iter().take_while(|byte| is_digit(byte)).count()) {
        input.consume(len);
    }
    container.walk.spend(64 + input.position())?;
    if comma.is_none() || !digits.has(input.position(), closers) {
        container.report.opaque = true;
        return Ok(());
    }
    let mut content = base64(digits.reader().take(input.position()));
    container.add_decoded(Member { again: true, ..Member::named("link") }, &mut content).map(drop)
}
