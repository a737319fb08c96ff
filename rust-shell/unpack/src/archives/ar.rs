//! ar, as in Debian packages and static libraries.

use super::number;
use crate::blob::Blob;
use crate::container::{Container, Member};
use crate::found::Stop;

pub const MAGIC: &[u8] = b"!<arch>\n";

pub fn read(container: &mut Container, blob: &Blob) -> Result<u64, Stop> {
    let mut at = MAGIC.len() as u64;
    let mut long_names = blob.slice(0, 0);
    while let Some(header) = blob.exactly(at, 60).filter(|header| header.ends_with(b"`\n")) {
        let Some(size) =
            number(header[48..58].split(|&byte| byte == b' ').find(|word| !word.is_empty()).unwrap_or_default(), 10)
        else {
            container.damaged();
            break;
        };
        let mut content = blob.slice(at + 60, size);
        let mut name = blob.name(at, 16).trim_end().to_owned();
        if name == "//" {
            long_names = content.clone();
        } else if let Some(len) = name.strip_prefix("#1/").and_then(|len| len.parse().ok()) {
            (name, content) = (content.name(0, len), content.skip(len));
        } else if let Some(offset) = name.strip_prefix('/').and_then(|offset| offset.parse().ok()) {
            name = long_names.name(offset, 256).lines().next().unwrap_or_default().to_owned();
        }
        let name = name.trim_end_matches('/');
        container.add_stored(Member { listed: !name.is_empty(), ..Member::named(name) }, &content)?;
        at += 60 + size.next_multiple_of(2);
    }
    Ok(at)
}
