//! A file with holes in a pax tar. Only its runs of data are stored, and a map says where each belongs.

use std::io::{self, BufRead, Read};

use tar::PaxExtensions;

use super::number;
use crate::blob::{Blob, Reader};
use crate::container::{Container, Member};
use crate::found::{Stop, Unread};

/// The most offsets and lengths in a map that stands before the data.
const LONGEST_MAP: u64 = 1 << 20;

/// Adds the file that `stored` stands for, if its `records` say that it has holes.
pub fn read(
    container: &mut Container,
    name: &str,
    records: Option<PaxExtensions>,
    stored: &Blob,
) -> Result<bool, Stop> {
    let (mut name, mut size, mut map, mut is_sparse) = (name.to_owned(), None, Vec::new(), false);
    let mut input = stored.reader();
    for record in records.into_iter().flatten().flatten() {
        let Some(key) = record.key_bytes().strip_prefix(b"GNU.sparse.") else { continue };
        let value = record.value_bytes();
        is_sparse = true;
        match key {
            b"name" => name = String::from_utf8_lossy(value).into_owned(),
            b"size" | b"realsize" => size = number(value, 10),
            b"map" | b"offset" | b"numbytes" => map.extend(value.split(|&byte| byte == b',').map(|it| number(it, 10))),
            b"major" if value == b"1" => {
                let count = line(&mut input).map_or(1, |runs| runs.saturating_mul(2).min(LONGEST_MAP + 1));
                container.walk.spend(count)?;
                map.extend((0..count).map(|_| line(&mut input)));
            }
            _ => {}
        }
    }
    if !is_sparse {
        return Ok(false);
    }
    let data = stored.skip(input.position().next_multiple_of(512));
    let Some(runs) = size.and_then(|size| runs(&map, &data, size)) else {
        return container.hold_member(&name, Unread::UnsupportedContainer).map(|()| true);
    };
    let mut output = container.walk.output();
    // Writing fails only at a limit, which `finish` reports.
    let _ = runs.iter().try_for_each(|(hole, run)| {
        io::copy(&mut io::repeat(0).take(*hole).chain(run.reader()), &mut output).map(drop)
    });
    let content = container.finish(&name, output)?;
    container.add(Member::named(&name), &content).map(|()| true)
}

fn line(input: &mut Reader) -> Option<u64> {
    let mut line = Vec::new();
    input.take(21).read_until(b'\n', &mut line).ok()?;
    number(line.strip_suffix(b"\n")?, 10)
}

/// Each run after the length of the hole before it, if they are in order and use up `data`.
fn runs(map: &[Option<u64>], data: &Blob, size: u64) -> Option<Vec<(u64, Blob)>> {
    let (mut runs, mut rest, mut end) = (Vec::new(), data.clone(), 0);
    for pair in map.chunks(2).chain([&[Some(size), Some(0)][..]]) {
        let &[Some(offset), Some(len)] = pair else { return None };
        runs.push((offset.checked_sub(end)?, Some(rest.slice(0, len)).filter(|run| run.len() == len)?));
        (rest, end) = (rest.skip(len), offset.checked_add(len)?);
    }
    rest.is_empty().then_some(runs)
}
