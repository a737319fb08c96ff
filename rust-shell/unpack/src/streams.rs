//! A compressed file: one stream or several in a row, which together give one part.

use std::ops::Range;

use crate::blob::{Blob, CHUNK, Fields};
use crate::codecs::{self, Codec};
use crate::container::{Container, Member, State};
use crate::found::{Reach, Stop};

/// Up to this many streams may be files that were joined. More are the blocks of a parallel compressor.
const FEW_STREAMS: usize = 8;

/// What setting up a decoder costs, as a number of bytes read.
const SETUP_EFFORT: u64 = 256;

/// bzip2's decoder clears megabytes before it starts. A stream that gives this many bytes has earned that.
const BZIP2_SETUP_EFFORT: u64 = 32 << 10;

/// Amid other bytes, less than this from a stream that does not check out is chance.
const CHANCE: u64 = 64;

/// Reads a part that starts as a compressed file, and returns where its last stream ends.
pub fn read(container: &mut Container, blob: &Blob, head: &[u8]) -> Result<Option<u64>, Stop> {
    let start = skip_frames(container, blob, 0)?;
    let Some(codec) = Codec::of(&blob.get(start, 32)) else {
        if start > 0 {
            container.damaged();
        } else if codecs::may_be_lzma(head) && codecs::has_round_dictionary(head) && head.le_at(14, 4) != 0 {
            // Unusual lzma settings look like many a binary header, so only decoding can tell.
            return read_if_sound(container, blob, Codec::Lzma).map(|end| Some(end).filter(|&end| end > 0));
        }
        return Ok(None);
    };
    let name = content_name(container.name(), head);
    let streams = decode(container, &name, blob, start, codec)?;
    let is_regular =
        codec == Codec::Gzip && start == 0 && streams.state == State::Verified && streams.end == blob.len();
    // clamd refuses a header with an unknown flag, or with a checksum of its own that is wrong.
    let reach = if is_regular && head[3] & 0xe2 == 0 { Reach::Known } else { Reach::Doubtful };
    add(container, Member { reach, ..Member::named(&name) }, &streams).map(|()| Some(streams.end))
}

/// Reads streams amid other bytes, and returns their length, or 0 if they are not sound.
pub fn read_if_sound(container: &mut Container, blob: &Blob, codec: Codec) -> Result<u64, Stop> {
    if codec == Codec::Gzip && blob.get(3, 1).le_at(0, 1) >= 0x20 {
        return Ok(0);
    }
    let name = content_name("", &blob.get(0, 512));
    let streams = decode(container, &name, blob, 0, codec)?;
    let is_sound = streams.state == State::Verified || (streams.state == State::Unverified && codec != Codec::Gzip);
    if is_sound || (streams.content.len() >= CHANCE && codec != Codec::Lzma) {
        let member = Member { listed: is_sound, ..Member::named(&name) };
        container.second_reading(!is_sound, |container| add(container, member, &streams))?;
    }
    Ok(if is_sound { streams.end } else { 0 })
}

struct Streams {
    content: Blob,
    /// Where the first few streams lie in `content`.
    each: Vec<Range<u64>>,
    end: u64,
    /// Verified only for a single gzip stream whose trailer is right.
    state: State,
}

fn decode(container: &mut Container, name: &str, blob: &Blob, mut at: u64, mut codec: Codec) -> Result<Streams, Stop> {
    let mut output = container.walk.output();
    let mut each = Vec::new();
    let (end, whole) = loop {
        let (mut input, before) = (blob.skip(at).reader(), output.len());
        let whole = codec.decode(&mut input, &mut output).is_ok();
        let len = input.position().min(blob.len() - at);
        let extra = if codec == Codec::Bzip2 { BZIP2_SETUP_EFFORT.saturating_sub(output.len() - before) } else { 0 };
        container.walk.spend(SETUP_EFFORT + extra + len)?;
        if each.len() <= FEW_STREAMS {
            each.push(before..output.len());
        }
        if !whole {
            break (at + 1, false);
        }
        let next = match codec {
            Codec::Xz => skip_zeros(blob, at + len),
            Codec::Zstd | Codec::Lz4 => skip_frames(container, blob, at + len)?,
            _ => at + len,
        };
        match Codec::of(&blob.get(next, 32)) {
            Some(following) => (at, codec) = (next, following),
            None => break (next, true),
        }
    };
    let content = container.finish(name, output)?;
    let trailer = blob.get(end.saturating_sub(8), 8);
    let state = match (whole, codec, each.len()) {
        (false, ..) => State::Damaged,
        (_, Codec::Gzip, 1) if trailer.le_at(0, 8) == content.len() << 32 | u64::from(content.crc32()) => {
            State::Verified
        }
        _ => State::Unverified,
    };
    Ok(Streams { content, each, end, state })
}

fn add(container: &mut Container, member: Member, streams: &Streams) -> Result<(), Stop> {
    container.add(Member { state: streams.state, ..member }, &streams.content)?;
    // Some tools stop after a stream, and some signatures match only a whole file.
    if (2..=FEW_STREAMS).contains(&streams.each.len()) {
        for (index, range) in streams.each.iter().enumerate().filter(|(_, range)| !range.is_empty()) {
            container.walk.count_part()?;
            let stream = streams.content.slice(range.start, range.end - range.start);
            container.hand_back(&format!("stream-{}", index + 1), &[&stream]);
        }
    }
    Ok(())
}

pub fn skip_zeros(blob: &Blob, at: u64) -> u64 {
    let mut end = at;
    loop {
        let chunk = blob.get(end, ((end - at) as usize).clamp(64, CHUNK));
        let zeros = chunk.iter().take_while(|&&byte| byte == 0).count();
        end += zeros as u64;
        if zeros < chunk.len() || chunk.is_empty() {
            return end;
        }
    }
}

/// Passes the skippable frames of zstd and lz4, which may hold anything.
fn skip_frames(container: &mut Container, blob: &Blob, mut at: u64) -> Result<u64, Stop> {
    while let Some(header) = blob.exactly(at, 8).filter(|header| header.le_at(0, 4) & !15 == 0x184d_2a50) {
        let frame = blob.slice(at + 8, header.le_at(4, 4));
        if frame.len() >= CHANCE {
            container.add_stored(Member { listed: false, ..Member::named("skippable-frame") }, &frame)?;
        }
        container.walk.spend(8)?;
        at += 8 + frame.len();
    }
    Ok(at)
}

/// The name in a gzip header, or else the compressed file's own name without its last extension.
fn content_name(own: &str, head: &[u8]) -> String {
    if head.starts_with(b"\x1f\x8b") && head.le_at(3, 1) & 0x0c == 0x08 {
        let name = head.iter().skip(10).take(255).take_while(|&&byte| byte != 0);
        return String::from_utf8_lossy(&name.copied().collect::<Vec<_>>()).into_owned();
    }
    match own.rsplit_once('.') {
        Some((stem, "tgz" | "tbz2" | "txz")) => format!("{stem}.tar"),
        Some((stem, _)) if !stem.is_empty() => stem.to_owned(),
        _ => "content".to_owned(),
    }
}
