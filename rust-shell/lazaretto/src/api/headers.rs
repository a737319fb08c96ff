//! The headers that name a file, that decide how a browser treats a download, and that say which bytes it wants.

use std::ops::Range;

use axum::http::{HeaderMap, header};
use mail_parser::parsers::MessageStream;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Types that a browser shows without running anything of the file's.
const INLINE_TYPES: [&str; 7] =
    ["application/pdf", "image/jpeg", "image/png", "image/gif", "image/webp", "image/avif", "image/heic"];
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

/// RFC 6266: the exact name for clients that read `filename*`, and a harmless likeness for the rest.
pub fn disposition(name: &str, media_type: &str, inline: bool) -> String {
    let kind = if inline && INLINE_TYPES.contains(&media_type) { "inline" } else { "attachment" };
    let plain = |letter: char| letter.is_ascii_alphanumeric() || " .-_()+,".contains(letter);
    let likeness: String = name.chars().map(|letter| if plain(letter) { letter } else { '_' }).collect();
    format!("{kind}; filename=\"{likeness}\"; filename*=UTF-8''{}", utf8_percent_encode(name, ENCODED))
}

/// Safari shows no PDF under `sandbox`. A PDF needs none to be kept from our origin: under `nosniff` it can only go to
/// the browser's viewer and never becomes a page, and this policy still lets it run no script and send no form.
pub fn content_policy(media_type: &str, inline: bool) -> &'static str {
    match inline && media_type == "application/pdf" {
        true => "default-src 'none'; object-src 'self'; style-src 'unsafe-inline'; form-action 'none'; base-uri 'none'",
        false => "sandbox; default-src 'none'",
    }
}

/// The file's own name in what a client calls it. Browsers send a path for a file in a folder, and old .NET sends an
/// RFC 2047 word for a name beyond ASCII.
pub fn own_name(sent: &str) -> Option<String> {
    let is_encoded = sent.starts_with("=?") && sent.ends_with("?=") && !sent.contains(char::is_control);
    let line = format!("{sent}\n");
    let decoded = is_encoded.then(|| MessageStream::new(line.as_bytes()).parse_unstructured());
    let path = decoded.as_ref().and_then(|value| value.as_text()).unwrap_or(sent);
    path.rsplit(['/', '\\']).next().filter(|name| !name.is_empty()).map(str::to_owned)
}

/// Digits alone, with no sign. Too many of them count as the most there can be.
pub fn byte_count(text: &str) -> Option<u64> {
    (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())).then(|| text.parse().unwrap_or(u64::MAX))
}

#[derive(Debug, PartialEq, Eq)]
pub enum Wanted {
    Whole,
    Part(Range<u64>),
    Unsatisfiable,
}

/// Only a single range is honoured. RFC 9110 lets a server answer any other with the whole.
pub fn wanted(headers: &HeaderMap, size: u64, etag: &str) -> Wanted {
    let bounds = || {
        let (first, last) =
            headers.get(header::RANGE)?.to_str().ok()?.strip_prefix("bytes=")?.trim().split_once('-')?;
        match (first, last) {
            ("", suffix) => Some(size.saturating_sub(byte_count(suffix)?)..size),
            (first, "") => Some(byte_count(first)?..size),
            (first, last) => {
                let (first, last) = (byte_count(first)?, byte_count(last)?);
                (first <= last).then(|| first..last.saturating_add(1).min(size))
            }
        }
    };
    match bounds().filter(|_| headers.get(header::IF_RANGE).is_none_or(|tag| tag == etag)) {
        None => Wanted::Whole,
        Some(range) if range.is_empty() => Wanted::Unsatisfiable,
        Some(range) => Wanted::Part(range),
    }
}

#[cfg(test)]
mod tests {
    use super::Wanted::{Part, Unsatisfiable, Whole};
    use super::*;

    #[test]
    fn ranges() {
        for (range, expected) in [
            ("bytes=0-0", Part(0..1)),
            ("bytes=90-", Part(90..100)),
            ("bytes=90-99999999999999999999", Part(90..100)),
            ("bytes=-10", Part(90..100)),
            ("bytes=-500", Part(0..100)),
            ("bytes=100-", Unsatisfiable),
            ("bytes=-0", Unsatisfiable),
            ("bytes=5-2", Whole),
            ("bytes=0-1,5-6", Whole),
            ("pages=1-2", Whole),
        ] {
            let headers = HeaderMap::from_iter([(header::RANGE, range.parse().unwrap())]);
            assert_eq!(wanted(&headers, 100, "\"x\""), expected, "{range}");
        }
    }

    #[test]
    fn a_name_stays_text_and_markup_is_never_inline() {
        let expected = "attachment; filename=\"___ _.svg\"; filename*=UTF-8''%C3%A9%22%3B%20%25.svg";
        assert_eq!(disposition("é\"; %.svg", "image/svg+xml", true), expected);
        assert!(disposition("a.pdf", "application/pdf", true).starts_with("inline;"));
    }
}
