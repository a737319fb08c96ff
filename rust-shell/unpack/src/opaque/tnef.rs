//! The attachments in Outlook's winmail.dat.

use crate::blob::{Blob, Fields};
use crate::container::{Container, Member};
use crate::found::Stop;

pub const MAGIC: &[u8] = b"\x78\x9f\x3e\x22";

const TITLE: u64 = 0x8010;
const DATA: u64 = 0x800f;
const PROPERTIES: u64 = 0x9005;

/// The property that can hold an attachment in place of `DATA`: its type, its id and a count of one. A length follows.
const DATA_PROPERTY: &[u8] = b"\x02\x01\x01\x37\x01\0\0\0";

pub fn read(container: &mut Container, blob: &Blob) -> Result<(), Stop> {
    // An attached message is a TNEF of its own, amid the properties of the outer one.
    for start in blob.find(MAGIC) {
        let (mut at, mut name) = (start + 6, None);
        // An attribute is a level, an id, a type, a length, the value and a checksum.
        while let Some(header) = blob.exactly(at, 9).filter(|header| matches!(header[0], 1 | 2)) {
            container.walk.spend(64)?;
            let value = blob.slice(at + 9, header.le_at(5, 4));
            match header.le_at(1, 2) {
                TITLE => name = Some(value.name(0, value.len().min(255))),
                DATA => {
                    let name = name.take().unwrap_or_else(|| "attachment".into());
                    container.add_stored(Member { again: start > 0, ..Member::named(&name) }, &value)?;
                }
                PROPERTIES => value.find(DATA_PROPERTY).try_for_each(|at| {
                    let content = value.slice(at + 12, value.get(at + 8, 4).le_at(0, 4));
                    container.add_stored(Member { again: true, ..Member::named("attachment") }, &content)
                })?,
                _ => {}
            }
            // clamd expects no checksum after an empty value, and so reads on from another place.
            container.report.opaque |= value.is_empty();
            at += 11 + value.len();
        }
        // Some programs add a line break.
        container.report.opaque |= start == 0 && at + 2 < blob.len();
    }
    Ok(())
}
