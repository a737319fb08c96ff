//! JSON and tables, which have no magic number.

use serde::de::IgnoredAny;

use super::text::HEAD;

pub fn media_type(head: &[u8]) -> Option<&'static str> {
    json(head).or_else(|| table(head))
}

fn json(head: &[u8]) -> Option<&'static str> {
    if !matches!(head.trim_ascii_start(), [b'{' | b'[', ..]) {
        return None;
    }
    // The head of a longer file ends anywhere. From UTF-16, it has half the size.
    let may_be_cut = head.len() >= HEAD / 4;
    // Python writes these words for numbers that JSON lacks.
    let lenient = || String::from_utf8_lossy(head).replace("NaN", "0").replace("Infinity", "0");
    count_values(head, may_be_cut)
        .or_else(|| count_values(lenient().as_bytes(), may_be_cut))
        .map(|values| if values == 1 { "application/json" } else { "application/x-ndjson" })
}

fn count_values(text: &[u8], may_be_cut: bool) -> Option<usize> {
    let mut values = 0;
    for value in serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>() {
        if value.is_err_and(|error| !error.is_eof() || !may_be_cut) {
            return None;
        }
        values += 1;
    }
    Some(values)
}

fn table(head: &[u8]) -> Option<&'static str> {
    if head.starts_with(b"sep=") {
        return Some("text/csv");
    }
    let widths = [b'|', b',', b';', b'\t'].into_iter().filter_map(|mark| Some((usual_width(head, mark)?, mark)));
    widths.max_by_key(|(width, _)| *width).map(|(_, mark)| match mark {
        b'\t' => "text/tab-separated-values",
        _ => "text/csv",
    })
}

/// How many separators most of the first rows have. Exports add titles and totals, and drop empty cells at the end.
fn usual_width(head: &[u8], separator: u8) -> Option<usize> {
    const ROWS: usize = 40;
    memchr::memchr(separator, head)?;
    let (mut widths, mut width, mut quoted, mut spaced, mut before) = (Vec::new(), 0, false, 0, b'\n');
    for &byte in head.iter().chain(b"\n") {
        match byte {
            // A quote in the middle of a cell, as in 12", starts nothing.
            b'"' if quoted || before == separator || matches!(before, b'\n' | b'\r' | b'"') => quoted = !quoted,
            _ if quoted => {}
            b'\n' | b'\r' if !matches!(before, b'\n' | b'\r') => widths.push(std::mem::take(&mut width)),
            b' ' if before == separator => spaced += 1,
            // Tabs at the start of a line are indentation.
            b'\t' if width == 0 && matches!(before, b'\n' | b'\r') => continue,
            _ => width += usize::from(byte == separator),
        }
        before = byte;
        if widths.len() == ROWS {
            break;
        }
    }
    let rows_of = |width: usize| widths.iter().filter(|&&other| other == width).count();
    let usual = widths.iter().copied().filter(|&width| width > 0).max_by_key(|&width| (rows_of(width), width))?;
    // Sentences have commas too, but with a space after each, and in no fixed number.
    let enough = match spaced * 2 > widths.iter().sum::<usize>() {
        true => widths.len() > 2 && rows_of(usual) * 10 >= widths.len() * 9,
        false => widths.len() + usual > 2 && (rows_of(usual) * 2 > widths.len() || rows_of(0) == 0),
    };
    enough.then_some(usual)
}
