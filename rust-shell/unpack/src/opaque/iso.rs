//! The files that the directories of an ISO 9660 disc list.

use std::collections::HashSet;

use crate::blob::{Blob, Fields};
use crate::container::{Container, Member};
use crate::found::Stop;

const SECTOR: u64 = 2048;
const PRIMARY: u8 = 1;
const JOLIET: u8 = 2;
const END: u8 = 255;

pub fn read(container: &mut Container, blob: &Blob) -> Result<(), Stop> {
    let volumes = (16..32).map(|sector| blob.get(sector * SECTOR, 190)).take_while(|volume| volume.has(1, b"CD001"));
    // Boot images lie outside the directories, and other sizes of a block move every file.
    let is_plain = |volume: &[u8]| matches!(volume[0], PRIMARY | JOLIET) && volume.le_at(128, 2) == SECTOR;
    container.report.opaque |= volumes.clone().last().is_none_or(|last| last[0] != END)
        || volumes.clone().any(|volume| volume[0] != END && !is_plain(&volume));
    // Joliet's tree comes last and is taken first, because it has the names that a person sees.
    let mut folders: Vec<_> = volumes
        .filter(|volume| volume.len() == 190 && matches!(volume[0], PRIMARY | JOLIET))
        .map(|volume| (String::new(), extent(&volume[156..]), volume[0] == JOLIET))
        .collect();
    let mut seen = HashSet::new();
    while let Some((path, (start, len), is_joliet)) = folders.pop() {
        let records = blob.slice(start, len);
        for sector in (0..records.len()).step_by(SECTOR as usize) {
            container.walk.spend(SECTOR)?;
            let sector = records.get(sector, SECTOR as usize);
            let mut rest = &sector[..];
            while let Some(record) = rest.first().and_then(|&len| rest.get(..len.into())).filter(|it| it.len() > 33) {
                rest = &rest[record.len()..];
                let name = record[33..].get(..record[32].into()).unwrap_or(&record[33..]);
                let ((start, len), is_folder) = (extent(record), record[25] & 2 != 0);
                // A file in several extents, or interleaved with another, is not one run of bytes.
                container.report.opaque |= record[25] & 0x80 != 0 || record.le_at(26, 2) != 0 || record[1] != 0;
                // These two names are `.` and `..`.
                if len == 0 || (is_folder && matches!(name, [0 | 1])) || !seen.insert((start, len, is_folder)) {
                    continue;
                }
                let name = format!("{path}{}", decode(name, is_joliet));
                container.walk.spend(name.len() as u64)?;
                if is_folder {
                    container.walk.count_part()?;
                    folders.push((name + "/", (start, len), is_joliet));
                } else {
                    container.add_stored(Member::named(&name), &blob.slice(start, len))?;
                }
            }
            container.report.opaque |= rest.iter().any(|&byte| byte != 0);
        }
    }
    Ok(())
}

/// Where a record's bytes start, which is after its extended attributes, and their length.
fn extent(record: &[u8]) -> (u64, u64) {
    ((record.le_at(2, 4) + record.le_at(1, 1)) * SECTOR, record.le_at(10, 4))
}

fn decode(name: &[u8], is_joliet: bool) -> String {
    let encoding = if is_joliet { encoding_rs::UTF_16BE } else { encoding_rs::WINDOWS_1252 };
    encoding.decode_without_bom_handling(name).0.trim_end_matches(";1").trim_end_matches('.').to_owned()
}
