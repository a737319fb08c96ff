//! The protocol. A frame is a tag, the length of its body as four little-endian bytes, and the body.

use bytes::{Buf, Bytes, BytesMut};
use serde::de::DeserializeOwned;

use super::Fault;
use crate::blob::{CHUNK, Fields};
use crate::clamd::PADDING;
use crate::found::Trait;
use crate::report::{Event, Limits, MAX_PATH, Part, Summary};

/// From the client: the next bytes of the file.
pub const BLOCK: u8 = b'b';
/// From the client: `Limits` and `Wanted`, as a JSON array.
pub const WALK: u8 = b'w';
/// From the client: a password for the walks of this file.
pub const PASSWORD: u8 = b'p';
/// From the client: drop the file.
pub const FORGET: u8 = b'f';

/// The unpacker's first frame: what confines it, as a JSON array.
pub const READY: u8 = b'R';
/// The unpacker's last frame: why it gives up, as text.
pub const FAILED: u8 = b'F';
pub const BYTES: u8 = b'B';
pub const PART: u8 = b'P';
pub const DONE: u8 = b'D';

pub const HEADER: usize = 5;
pub const MAX_BODY: usize = CHUNK;

pub fn header(tag: u8, body: &[u8]) -> [u8; HEADER] {
    let [a, b, c, d] = (body.len() as u32).to_le_bytes();
    [tag, a, b, c, d]
}

/// Takes the first frame out of `buffer`, if all of it is there.
pub fn split(buffer: &mut BytesMut) -> Result<Option<(u8, Bytes)>, Fault> {
    let len = buffer.le_at(1, 4) as usize;
    require(len <= MAX_BODY, "a frame is too long")?;
    if buffer.len() < HEADER + len {
        return Ok(None);
    }
    let tag = buffer[0];
    buffer.advance(HEADER);
    let body = buffer.split_to(len).freeze();
    if tag == FAILED {
        return Err(Fault::Failed(String::from_utf8_lossy(&body[..len.min(300)]).replace(char::is_control, " ")));
    }
    Ok(Some((tag, body)))
}

pub fn parse_ready(tag: u8, body: &[u8]) -> Result<Vec<String>, Fault> {
    require(tag == READY, "it does not start with a greeting")?;
    let confinement: Vec<String> = json(body)?;
    require(confinement.len() <= 16 && confinement.iter().all(|name| is_text(name, 100)), "the greeting is not plain")?;
    Ok(confinement)
}

/// Reads the report of one walk. The process that wrote it has parsed hostile bytes, so nothing in it is trusted.
pub struct ReportParser {
    max_depth: u32,
    parts_left: u64,
    bytes_left: u64,
    /// Bytes that were handed back for the part that comes next.
    pending: u64,
}

impl ReportParser {
    pub fn new(limits: Limits, file_size: u64) -> Self {
        // Beside itself, a part may go out once more in a form that clamd reads, and once more stream by stream.
        let parts = 2 * (u64::from(limits.parts) + 1);
        let bytes_left =
            limits.bytes.saturating_mul(3).saturating_add(file_size).saturating_add(parts * PADDING.len() as u64);
        Self { max_depth: limits.depth.saturating_add(1), parts_left: parts, bytes_left, pending: 0 }
    }

    /// Takes the next event out of `buffer`, or nothing if more bytes are needed.
    pub fn parse(&mut self, buffer: &mut BytesMut) -> Result<Option<Event>, Fault> {
        let Some((tag, body)) = split(buffer)? else { return Ok(None) };
        Ok(Some(match tag {
            BYTES => {
                let len = body.len() as u64;
                require(len > 0 && len <= self.bytes_left, "it hands back too many bytes, or an empty chunk")?;
                self.bytes_left -= len;
                self.pending += len;
                Event::Bytes(body)
            }
            PART => {
                let part: Part = json(&body)?;
                self.parts_left = self.parts_left.checked_sub(1).ok_or(Fault::BadReport("it has too many parts"))?;
                require([0, part.size_bytes].contains(&std::mem::take(&mut self.pending)), "a part's size is wrong")?;
                require(i64::try_from(part.size_bytes).is_ok(), "a part is too large")?;
                require((1..=self.max_depth).contains(&part.depth), "a part is too deep")?;
                require(is_text(&part.path, MAX_PATH), "a path is not plain text")?;
                require(part.sha256.as_deref().is_none_or(is_sha256), "a digest is not a SHA-256")?;
                check_kind(part.media_type.as_deref(), &part.traits)?;
                Event::Part(part)
            }
            DONE => {
                let summary: Summary = json(&body)?;
                require(self.pending == 0, "it ends in the middle of a part")?;
                check_kind(Some(&summary.media_type), &summary.traits)?;
                Event::Done(summary)
            }
            _ => return Err(Fault::BadReport("a frame is of an unknown kind")),
        }))
    }
}

fn check_kind(media_type: Option<&str>, traits: &[Trait]) -> Result<(), Fault> {
    // A type is stored and sent as a header, so it is in lower case and has no parameters.
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'A'..=b'Z' | b';');
    let has_halves = |name: &str| name.split_once('/').is_some_and(|(kind, rest)| !kind.is_empty() && !rest.is_empty());
    let is_type = |name: &str| name.len() <= 255 && has_halves(name) && name.bytes().all(is_plain);
    require(media_type.is_none_or(is_type), "a type is not a media type")?;
    require(traits.is_sorted_by(|a, b| a < b), "traits are repeated")
}

fn is_text(text: &str, max_len: usize) -> bool {
    (1..=max_len).contains(&text.len()) && !text.contains(char::is_control)
}

fn is_sha256(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

fn json<T: DeserializeOwned>(body: &[u8]) -> Result<T, Fault> {
    serde_json::from_slice(body).map_err(|_| Fault::BadReport("a frame is not the JSON that its tag promises"))
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::BadReport(otherwise)) }
}
