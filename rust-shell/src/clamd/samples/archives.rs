//! Writes just enough ZIP, 7z and RAR for the probes, including what no archiver would write.

use std::io::Write;

use crc32fast::{Hasher, hash as crc32};
use flate2::Compression;
use flate2::write::DeflateEncoder;

pub const ZIP_END_LEN: usize = 22;

pub struct Member {
    pub flags: u16,
    pub method: u16,
    /// Puts the sizes in a ZIP64 field.
    pub zip64: bool,
    pub crc: u32,
    pub size: u32,
    pub packed: Vec<u8>,
}

impl Member {
    pub fn stored(content: &[u8]) -> Self {
        let size = content.len() as u32;
        Self { flags: 0, method: 0, zip64: false, crc: crc32(content), size, packed: content.to_vec() }
    }

    pub fn deflated(content: &[u8]) -> Self {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
        let packed = encoder.write_all(content).and_then(|()| encoder.finish()).expect("writing to memory");
        Self { method: 8, packed, ..Self::stored(content) }
    }

    /// Over 2 GiB of zeros, more than `MaxFileSize` can be. The archive's own size counts towards `MaxScanSize` and
    /// would hide a gap between the two limits; bzip2 keeps it to 1.6 kB.
    pub fn past_any_limit() -> Self {
        const BLOCK: &str = "3141592653590e09e2df015f8e4000c0000008200030804d4642a025a90a8097";
        const BLOCK_CRC: u32 = 0x0e09_e2df;
        const ZEROS_IN_BLOCK: usize = 45_899_235;
        const BLOCKS: usize = 47;
        let blocks = super::from_hex(BLOCK).repeat(BLOCKS);
        let stream_crc = (0..BLOCKS).fold(0_u32, |crc, _| crc.rotate_left(1) ^ BLOCK_CRC);
        let packed = [&b"BZh9"[..], &blocks, b"\x17\x72\x45\x38\x50\x90", &stream_crc.to_be_bytes()].concat();
        let size = ZEROS_IN_BLOCK * BLOCKS;
        Self { method: 12, crc: crc32_of_zeros(size), size: size as u32, packed, ..Self::stored(&[]) }
    }
}

fn crc32_of_zeros(len: usize) -> u32 {
    let (mut all, mut chunk) = (Hasher::new(), Hasher::new());
    let zeros = vec![0; 1 << 20];
    chunk.update(&zeros);
    all.update(&zeros[..len % zeros.len()]);
    (0..len / zeros.len()).for_each(|_| all.combine(&chunk));
    all.finalize()
}

pub fn zip(members: &[Member]) -> Vec<u8> {
    let (mut body, mut directory) = (Vec::new(), Vec::new());
    for (member, name) in members.iter().zip(b'a'..) {
        let mut sizes = [member.packed.len() as u32, member.size];
        let mut extra = Vec::new();
        if member.zip64 {
            let [packed, size] = sizes.map(|size| u64::from(size).to_le_bytes());
            extra = [&[1, 0, 16, 0][..], &size, &packed].concat();
            sizes = [u32::MAX; 2];
        }
        let version = if member.zip64 { 45 } else { 20 };
        let (time, date) = (0, 0x21);
        let fields = [
            [version, member.flags, member.method, time, date].map(u16::to_le_bytes).concat(),
            [member.crc, sizes[0], sizes[1]].map(u32::to_le_bytes).concat(),
            [1, extra.len() as u16].map(u16::to_le_bytes).concat(),
        ]
        .concat();
        let offset = (body.len() as u32).to_le_bytes();
        directory.extend([&b"PK\x01\x02\x14\0"[..], &fields, &[0; 10], &offset, &[name], &extra].concat());
        body.extend([&b"PK\x03\x04"[..], &fields, &[name], &extra, &member.packed].concat());
    }
    let counts = (members.len() as u16).to_le_bytes().repeat(2);
    let place = [directory.len() as u32, body.len() as u32].map(u32::to_le_bytes).concat();
    [&body[..], &directory, b"PK\x05\x06\0\0\0\0", &counts, &place, &[0, 0]].concat()
}

// 7z coders: the length of the id, then the id.
pub const COPY: &[u8] = &[1, 0];
pub const AES: &[u8] = &[4, 0x06, 0xf1, 0x07, 0x01];
pub const UNKNOWN_CODEC: &[u8] = &[3, 0x7f, 0x7f, 0x7f];

/// One member for each coder, each with `content` as its packed bytes.
pub fn seven_zip(coders: &[&[u8]], content: &[u8]) -> Vec<u8> {
    assert!(content.len() < 128, "sizes are written as one byte");
    let count = coders.len() as u8;
    let sizes = vec![content.len() as u8; coders.len()];
    let folders: Vec<u8> = coders.iter().flat_map(|coder| [&[1], *coder].concat()).collect();
    let pack_info = [&[6, 0, count, 9][..], &sizes, &[0]].concat();
    let unpack_info = [&[7, 11, count, 0][..], &folders, &[12], &sizes, &[0]].concat();
    let header = [&[1, 4][..], &pack_info, &unpack_info, &[8, 0, 0, 5, count, 0, 0]].concat();
    let body = content.repeat(coders.len());
    let place = [body.len() as u64, header.len() as u64].map(u64::to_le_bytes).concat();
    let start = [&place[..], &crc32(&header).to_le_bytes()].concat();
    [&b"7z\xbc\xaf\x27\x1c\0\x04"[..], &crc32(&start).to_le_bytes(), &start, &body, &header].concat()
}

/// A RAR 4 archive with one stored member.
pub fn rar(content: &[u8]) -> Vec<u8> {
    let block = |kind: u8, flags: u16, fields: &[u8]| {
        let block = [&[kind][..], &flags.to_le_bytes(), &(fields.len() as u16 + 7).to_le_bytes(), fields].concat();
        [&crc32(&block).to_le_bytes()[..2], &block].concat()
    };
    let sizes = (content.len() as u32).to_le_bytes().repeat(2);
    let (host, date, version_and_method, name_len, attributes) = ([2], [0, 0, 0x21, 0], [20, 0x30], [1, 0], [0; 4]);
    let crc = crc32(content).to_le_bytes();
    let file = [&sizes[..], &host, &crc, &date, &version_and_method, &name_len, &attributes, b"a"].concat();
    [b"Rar!\x1a\x07\0", &block(0x73, 0, &[0; 6])[..], &block(0x74, 0x8000, &file), content, &block(0x7b, 0x4000, &[])]
        .concat()
}
