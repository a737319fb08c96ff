//! The files that a OneNote section stores. clamd may find more.

use crate::blob::{Blob, Fields};
use crate::container::{Container, Member};
use crate::found::Stop;

pub const MAGIC: &[u8] = b"\xe4\x52\x5c\x7b\x8c\xd8\xa7\x4d";

/// Comes before a file's length, 12 unused bytes and the file.
const FILE: &[u8] = b"\xe7\x16\xe3\xbd\x65\x26\x11\x45\xa4\xc4\x8d\x4d\x0b\x7a\x9e\xac";

pub fn read(container: &mut Container, blob: &Blob) -> Result<(), Stop> {
    blob.find(FILE).try_for_each(|at| {
        container.add_stored(Member::named("attachment"), &blob.slice(at + 36, blob.get(at + 16, 8).le_at(0, 8)))
    })
}
