//! What a walk is asked for, and what it reports.

use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::found::{Trait, Unread};

/// The longest path of a part, in bytes.
pub const MAX_PATH: usize = 1024;

/// A walk that meets one of these reports `scan_limits_exceeded`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    pub parts: u32,
    /// A member of the file has depth 1.
    pub depth: u32,
    /// The sum over all parts, at every depth.
    pub bytes: u64,
    /// Time spent waiting for the caller to take the report does not count.
    pub time: Duration,
}

/// Which parts' bytes are handed back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wanted {
    /// Those that clamd is not known to reach, and large ones.
    Doubtful,
    All,
    /// The file itself, as its only part. Nothing is opened.
    File,
    Nothing,
}

/// One step of a report. A container comes after its own parts.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A chunk of the part that is reported next.
    Bytes(Bytes),
    Part(Part),
    Done(Summary),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// Such as `a.zip/b.txt`, relative to the file. Not unique.
    pub path: String,
    pub size_bytes: u64,
    /// In hex. Absent, like the type, if nothing was taken out.
    pub sha256: Option<String>,
    pub media_type: Option<String>,
    pub traits: Vec<Trait>,
    pub unread: Option<Unread>,
    /// Whether it is a container that only clamd opens.
    pub opaque: bool,
    /// Whether a person would call this a file, and not a piece of a format's structure.
    pub listed: bool,
    /// Whether the password opened it, or something in it.
    pub unlocked: bool,
    pub depth: u32,
}

/// The file itself. What was wrong with a part is in that part's report only.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub media_type: String,
    pub traits: Vec<Trait>,
    pub unread: Option<Unread>,
    pub opaque: bool,
    pub unlocked: bool,
    /// Whether the password failed on anything, at any depth.
    pub wrong_password: bool,
}

/// Joins a member's name to its container's path. The result is safe to store and print, and keeps its end if too long.
pub fn join(container: &str, name: &str) -> String {
    let name = if name.is_empty() { "unnamed" } else { last_bytes(name, MAX_PATH) };
    let name = name.replace(char::is_control, "\u{fffd}");
    let path = if container.is_empty() { name } else { format!("{container}/{name}") };
    if path.len() <= MAX_PATH { path } else { format!("…{}", last_bytes(&path, MAX_PATH - '…'.len_utf8())) }
}

fn last_bytes(text: &str, count: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(count))..]
}
