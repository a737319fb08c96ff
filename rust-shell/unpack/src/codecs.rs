//! Decodes one compressed stream, and finds where it ends.

use std::io::{self, BufRead, Read, Seek, Write};

use lzma_rust2::{LzmaReader, XzReader};

use crate::blob::{Fields, Reader};

/// The largest dictionary or model that is allocated before it is used.
pub const MAX_MODEL: u32 = 256 << 20;

const BUFFER: usize = 32 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Codec {
    Gzip,
    Bzip2,
    Xz,
    Lzma,
    Lzip,
    Zstd,
    Lz4,
}

impl Codec {
    /// The codec of the stream that starts `head`.
    pub fn of(head: &[u8]) -> Option<Self> {
        Some(match head {
            [0x1f, 0x8b, 8, ..] => Self::Gzip,
            [b'B', b'Z', b'h', b'1'..=b'9', ..] if head.has(4, b"1AY&SY") || head.has(4, b"\x17rE8P\x90") => {
                Self::Bzip2
            }
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Xz,
            [b'L', b'Z', b'I', b'P', 0 | 1, ..] => Self::Lzip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Self::Zstd,
            [0x04, 0x22, 0x4d, 0x18, ..] | [0x02, 0x21, 0x4c, 0x18, ..] => Self::Lz4,
            [0x5d, 0, ..] if may_be_lzma(head) => Self::Lzma,
            _ if may_be_lzma(head) && head.le_at(5, 8) == u64::MAX && has_round_dictionary(head) => Self::Lzma,
            _ => return None,
        })
    }

    /// Leaves `input` at the end of the stream. What was written before an error is good.
    pub fn decode(self, input: &mut Reader, output: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Gzip => gzip(input, output),
            Self::Bzip2 => bzip2(input, output),
            Self::Xz => copy(&mut XzReader::new(input, false), output),
            Self::Lzma => {
                let header = take::<13>(input)?;
                lzma(input, output, header[0], header.le_at(1, 4) as u32, header.le_at(5, 8))
            }
            Self::Lzip => {
                let [.., version, size] = take::<6>(input)?;
                lzma(input, output, 0x5d, 1 << (size & 31).min(29), u64::MAX)?;
                input.seek_relative(if version == 0 { 12 } else { 20 })
            }
            Self::Zstd => {
                let decoder = ruzstd::decoding::StreamingDecoder::new(input);
                copy(&mut decoder.map_err(io::Error::other)?, output)
            }
            Self::Lz4 => lz4(input, output),
        }
    }
}

/// An lzma file has no magic number: its settings, a dictionary size, the unpacked size if known, then a zero.
pub fn may_be_lzma(head: &[u8]) -> bool {
    let size = head.le_at(5, 8);
    head.len() >= 18
        && head[0] < 225
        && head.le_at(1, 4) >= 4096
        && head[13] == 0
        && (size == u64::MAX || (1..1 << 32).contains(&size))
}

pub fn has_round_dictionary(head: &[u8]) -> bool {
    let size = head.le_at(1, 4);
    size != 0 && matches!(size >> size.trailing_zeros(), 1 | 3)
}

pub fn take<const N: usize>(input: &mut Reader) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

pub fn copy(decoder: &mut dyn Read, output: &mut dyn Write) -> io::Result<()> {
    io::copy(decoder, output).map(drop)
}

/// Does not read the checksum. A stream that is cut short is no error, because every packed byte of it was read.
fn gzip(input: &mut Reader, output: &mut dyn Write) -> io::Result<()> {
    let flags = take::<10>(input)?[3];
    if flags & 4 != 0 {
        let extra = u16::from_le_bytes(take(input)?);
        input.seek_relative(extra.into())?;
    }
    for _name_or_comment in 0..(flags & 0x18).count_ones() {
        input.skip_until(0)?;
    }
    input.seek_relative((flags & 2).into())?;
    match inflate(input, output, false) {
        Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => Err(error),
        _ => input.seek_relative(8),
    }
}

/// The `Read` adapters of flate2 and bzip2 drop the bytes that they decoded in the call that meets an error.
/// `step` takes packed bytes and a buffer, and returns how much it used of each and whether the stream has ended.
fn pump(
    input: &mut Reader,
    output: &mut dyn Write,
    mut step: impl FnMut(&[u8], &mut [u8]) -> (u64, u64, io::Result<bool>),
) -> io::Result<()> {
    let mut buffer = vec![0; BUFFER];
    loop {
        let (read, written, ended) = step(input.fill_buf()?, &mut buffer);
        input.consume(read as usize);
        output.write_all(&buffer[..written as usize])?;
        if ended? {
            return Ok(());
        }
        if read == 0 && written == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
}

pub fn inflate(input: &mut Reader, output: &mut dyn Write, zlib_header: bool) -> io::Result<()> {
    let mut state = flate2::Decompress::new(zlib_header);
    pump(input, output, |packed, buffer| {
        let (read, written) = (state.total_in(), state.total_out());
        let status = state.decompress(packed, buffer, flate2::FlushDecompress::None).map_err(io::Error::other);
        (state.total_in() - read, state.total_out() - written, status.map(|status| status == flate2::Status::StreamEnd))
    })
}

fn bzip2(input: &mut Reader, output: &mut dyn Write) -> io::Result<()> {
    let mut state = bzip2::Decompress::new(false);
    pump(input, output, |packed, buffer| {
        let (read, written) = (state.total_in(), state.total_out());
        let status = state.decompress(packed, buffer).map_err(io::Error::other);
        (state.total_in() - read, state.total_out() - written, status.map(|status| status == bzip2::Status::StreamEnd))
    })
}

/// `size` is `u64::MAX` for a stream that marks its own end.
pub fn lzma(input: &mut Reader, output: &mut dyn Write, settings: u8, dictionary: u32, size: u64) -> io::Result<()> {
    let mut decoder = LzmaReader::new_with_props(input, size, settings, dictionary, None)?;
    copy(&mut decoder, output)?;
    let (input, read_ahead) = decoder.into_parts();
    input.seek_relative(-(read_ahead.len() as i64))
}

/// The decoder takes an empty block for the end of the frame, so the block sizes say where the frame really ends.
fn lz4(input: &mut Reader, output: &mut dyn Write) -> io::Result<()> {
    let start = input.position();
    let [magic, _, _, _, flags] = take(input)?;
    let end = if magic == 0x02 { input.seek(io::SeekFrom::End(0)) } else { skip_lz4_frame(input, flags) };
    input.seek(io::SeekFrom::Start(start))?;
    let mut decoder = lz4_flex::frame::FrameDecoder::new(input);
    loop {
        let before = decoder.get_ref().position();
        copy(&mut decoder, output)?;
        let after = decoder.get_ref().position();
        if after == before || end.as_ref().is_ok_and(|&end| after >= end) {
            return end.map(drop);
        }
    }
}

fn skip_lz4_frame(input: &mut Reader, flags: u8) -> io::Result<u64> {
    let length_if = |flag: u8, length: i64| if flags & flag == 0 { 0 } else { length };
    input.seek_relative(2 + length_if(0x08, 8) + length_if(0x01, 4))?;
    loop {
        match u32::from_le_bytes(take(input)?) {
            0 => return input.seek(io::SeekFrom::Current(length_if(0x04, 4))),
            size => input.seek_relative(i64::from(size & 0x7fff_ffff) + length_if(0x10, 4))?,
        }
    }
}
