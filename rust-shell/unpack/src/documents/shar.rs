//! The texts of a shell archive, each in a here-document. Its other files are uuencoded, and found as such.

use std::io::Read;

use super::Failure;
use super::encodings::{batches, read_line};
use crate::found::{Found, Input, Reach};
use crate::kind::{mail, text};

pub(super) fn open(input: &mut dyn Input, head: &[u8], found: &mut dyn Found) -> Result<bool, Failure> {
    let is_shar = || text::contains(head, b"shell archive") || text::contains(head, b"s/^X//");
    // The bodies of a mail come here by themselves.
    if !text::contains(head, b"<<") || !is_shar() || !text::is_text(head) || mail::has_parts(head) {
        return Ok(false);
    }
    input.rewind()?;
    let mut line = Vec::new();
    while read_line(input, &mut line)? {
        let command = String::from_utf8_lossy(&line);
        let Some(end) = word_after(&command, "<<").filter(|_| command.contains("sed ") || command.contains("cat "))
        else {
            continue;
        };
        let prefix = command.split_once("s/^").and_then(|(_, rest)| rest.split_once("//")).map_or("", |it| it.0);
        let name = word_after(&command, ">").unwrap_or("content");
        let mut short = Vec::new();
        let mut content = document(input, prefix.as_bytes(), end.as_bytes());
        content.by_ref().take(text::HEAD as u64).read_to_end(&mut short)?;
        found.part(name, Reach::Doubtful, &mut short.as_slice().chain(content))?;
        // The archive adds a line break to a single line that had none.
        if short.len() < text::HEAD && memchr::memchr(b'\n', &short).is_some_and(|at| at + 1 == short.len()) {
            found.piece(name, Reach::Doubtful, &mut &short[..short.len() - 1])?;
        }
    }
    Ok(true)
}

/// The word that follows `operator`, without its quotes.
fn word_after<'a>(command: &'a str, operator: &str) -> Option<&'a str> {
    let rest = command.split_once(operator)?.1.trim_start_matches([' ', '>', '-', '\\']);
    match rest.chars().next()? {
        quote @ ('\'' | '"') => rest[1..].split(quote).next(),
        _ => rest.split([' ', '\t', '\r', '\n', '>', '<', '|', '&', ';']).next(),
    }
}

fn document(input: &mut dyn Input, prefix: &[u8], end: &[u8]) -> impl Read {
    let (mut line, mut starts_line) = (Vec::new(), true);
    batches(move |out| {
        if !read_line(input, &mut line)? || (starts_line && line.trim_ascii_end() == end) {
            return Ok(false);
        }
        out.extend(line.strip_prefix(prefix).filter(|_| starts_line).unwrap_or(&line));
        starts_line = line.ends_with(b"\n");
        Ok(true)
    })
}
