//! The attachments in Outlook's winmail.dat. clamd may find more.

use crate::blob::{Blob, Fields};
use crate::container::{Container, Member};
use crate::found::Stop;

pub const MAGIC: &[u8] = b"\x78\x9f\x3e\x22";

const TITLE: u64 = 0x8010;
const DATA: u64 = 0x800f;

pub fn read(container: &mut Container, blob: &Blob) -> Result<(), Stop> {
    container.report.opaque = true;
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
                _ => {}
            }
            at += 11 + value.len();
        }
    }
    Ok(())
}
