//! The ways in which a ZIP member can be packed.

use std::io::{self, Read, Write};

use ppmd_rust::{Ppmd8Decoder, RestoreMethod};

use super::headers::{Header, LOCAL};
use crate::blob::{Blob, Fields, Reader};
use crate::codecs::{self, Codec, MAX_MODEL, copy, take};

pub const STORED: u64 = 0;
pub const DEFLATE: u64 = 8;

/// The legacy decoders keep a whole member in memory.
const MAX_LEGACY: u64 = 32 << 20;

pub fn is_supported(method: u64) -> bool {
    matches!(method, 0..=6 | 8 | 9 | 12 | 14 | 20 | 93 | 95 | 98)
}

/// Decodes to the stream's own end if it has one, whatever sizes the header gives. `input` starts at `data`.
pub fn decode(header: &Header, data: &Blob, input: &mut Reader, output: &mut dyn Write) -> io::Result<()> {
    let mut streams = |codec: Codec| loop {
        codec.decode(input, output)?;
        if input.position() >= header.packed || Codec::of(&data.get(input.position(), 32)) != Some(codec) {
            return Ok(());
        }
    };
    match header.method {
        12 => streams(Codec::Bzip2),
        20 | 93 => streams(Codec::Zstd),
        95 => streams(Codec::Xz),
        DEFLATE => codecs::inflate(input, output, false),
        9 => copy(&mut deflate64::Deflate64Decoder::with_buffer(input), output),
        14 => {
            let settings = take::<9>(input)?;
            let size = if header.flags & 2 == 0 { header.size } else { u64::MAX };
            codecs::lzma(input, output, settings[4], settings.le_at(5, 4) as u32, size)
        }
        98 => {
            let settings = u32::from(u16::from_le_bytes(take(input)?));
            let (order, memory) = ((settings & 15) + 1, (((settings >> 4 & 255) + 1) << 20).min(MAX_MODEL));
            let restore = RestoreMethod::from((settings >> 12) as u16);
            let decoder = Ppmd8Decoder::new(input, order, memory, restore).map_err(io::Error::other)?;
            copy(&mut decoder.take(if header.size == 0 { u64::MAX } else { header.size }), output)
        }
        1..=6 if header.size.max(header.packed) <= MAX_LEGACY => legacy(header, input, output),
        _ => Err(io::ErrorKind::Unsupported.into()),
    }
}

/// Shrink, reduce and implode. The zip crate offers their decoders only behind a local header, so this makes one up.
fn legacy(header: &Header, input: &mut Reader, output: &mut dyn Write) -> io::Result<()> {
    let mut local = LOCAL.to_vec();
    local.extend(
        [10, header.flags & 6, header.method, 0, 0x21].into_iter().flat_map(|field| (field as u16).to_le_bytes()),
    );
    local
        .extend([header.crc, header.packed, header.size, 0].into_iter().flat_map(|field| (field as u32).to_le_bytes()));
    let mut stream = local.as_slice().chain(input);
    copy(&mut zip::read::read_zipfile_from_stream(&mut stream)?.ok_or(io::ErrorKind::InvalidData)?, output)
}
