//! LHA, also known as LZH.

use delharc::LhaDecodeReader;

use crate::blob::Blob;
use crate::container::{Container, Member};
use crate::found::{Found, Stop, Unread};

/// What setting up a decoder costs, as a number of bytes read.
const SETUP_EFFORT: u64 = 256;

/// A header has the name of a method, such as `-lh5-`, and a level.
pub fn starts(head: &[u8]) -> bool {
    matches!(head.get(2..7), Some([b'-', b'l', b'h' | b'z', _, b'-'] | [b'-', b'p', b'm', _, b'-']))
        && head.get(20).is_some_and(|&level| level <= 3)
}

pub fn is_sound(container: &mut Container, blob: &Blob) -> Result<bool, Stop> {
    let mut input = blob.reader();
    let is_sound = starts(&blob.get(0, 21)) && matches!(delharc::LhaHeader::read(&mut input), Ok(Some(_)));
    container.walk.spend(input.position()).map(|()| is_sound)
}

pub fn read(container: &mut Container, blob: &Blob) -> Result<u64, Stop> {
    let mut at = 0;
    while starts(&blob.get(at, 21)) {
        let Ok(mut member) = LhaDecodeReader::new(blob.skip(at).reader()) else {
            container.damaged();
            break;
        };
        let (name, packed) = (member.header().parse_pathname_to_str(), member.header().compressed_size);
        let len = member.get_ref().map_or(0, |input| input.position()).saturating_add(packed).min(blob.len() - at);
        container.walk.spend(SETUP_EFFORT + len)?;
        if packed > 0 && !member.is_decoder_supported() {
            container.unread(Some(&name), Unread::UnsupportedContainer)?;
        } else if packed > 0 && !container.add_decoded(Member::named(&name), &mut member)? {
            break;
        }
        at += len;
    }
    Ok(at)
}
