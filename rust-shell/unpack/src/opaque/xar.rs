//! XAR, as in macOS installers. Its table of contents is searched and not parsed, so any but a plain one is opaque.

use crate::blob::{Blob, Fields};
use crate::codecs;
use crate::container::{Container, Member, State};
use crate::found::Stop;

const METHODS: [&str; 5] = ["octet-stream", "x-gzip", "x-bzip2", "x-lzma", "x-xz"];

pub fn read(container: &mut Container, blob: &Blob, head: &[u8]) -> Result<(), Stop> {
    let packed = blob.skip(head.be_at(4, 2));
    let (table, whole) = inflate(container, "table-of-contents", &packed.slice(0, head.be_at(8, 8)))?;
    let heap = packed.skip(head.be_at(8, 8));
    let mut is_readable = whole && table.len() == head.be_at(16, 8) && table.find(b"<data>").next().is_some();
    let mut entries = 0;
    // An extended attribute is stored like a file.
    for at in table.find(b"<data>").chain(table.find(b"<ea>")).chain(table.find(b"<ea ")) {
        container.walk.spend(256)?;
        let text = table.name(at, 1024);
        let data = text.split("</data>").next().and_then(|data| data.split("</ea>").next()).unwrap_or_default();
        let number = |tag| data.split(tag).nth(1)?.split('<').next()?.trim().parse().ok();
        let Some((offset, length)) = number("<offset>").zip(number("<length>")) else { continue };
        let is_once = |tag| data.matches(tag).count() == 1;
        let names_method = |method| data.contains(&format!("<encoding style=\"application/{method}\""));
        let is_plain = ["<offset", "<length", "<encoding"].into_iter().all(is_once) && METHODS.iter().any(names_method);
        entries += usize::from(is_plain && data.len() < text.len());
        is_readable &= !data.contains("<encoding") || METHODS.iter().any(|method| data.contains(method));
        let (name, packed) = (format!("at-{offset}"), heap.slice(offset, length));
        // Despite its name, this method is zlib, which has no magic number. The others are opened by theirs.
        if data.contains("x-gzip") {
            let (content, whole) = inflate(container, &name, &packed)?;
            let state = if whole { State::Verified } else { State::Damaged };
            container.add(Member { state, ..Member::named(&name) }, &content)?;
        } else {
            container.add_stored(Member::named(&name), &packed)?;
        }
    }
    let has = |mark: &[u8]| table.find(mark).next().is_some();
    container.report.opaque |=
        entries != table.find(b"<length").count() || [&b"<!"[..], b":length", b":offset"].into_iter().any(has);
    if !is_readable {
        container.damaged();
    }
    Ok(())
}

/// What comes out, and whether that is all of it.
fn inflate(container: &mut Container, name: &str, packed: &Blob) -> Result<(Blob, bool), Stop> {
    container.walk.spend(packed.len())?;
    let mut output = container.walk.output();
    let whole = codecs::inflate(&mut packed.reader(), &mut output, true).is_ok();
    Ok((container.finish(name, output)?, whole))
}
