//! Writes just enough ZIP and tar for the probes, including what no archiver would write.

use std::io::Write;

use crc32fast::{Hasher, hash as crc32};
use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder};

pub struct Member {
    pub flags: u16,
    pub method: u16,
    pub crc: u32,
    pub size: u32,
    pub packed: Vec<u8>,
}

impl Member {
    pub fn stored(content: &[u8]) -> Self {
        let size = content.len() as u32;
        Self { flags: 0, method: 0, crc: crc32(content), size, packed: content.to_vec() }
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
        let (version, time, date) = (20, 0, 0x21);
        let fields = [
            [version, member.flags, member.method, time, date].map(u16::to_le_bytes).concat(),
            [member.crc, member.packed.len() as u32, member.size].map(u32::to_le_bytes).concat(),
            [1, 0].map(u16::to_le_bytes).concat(),
        ]
        .concat();
        let offset = (body.len() as u32).to_le_bytes();
        directory.extend([&b"PK\x01\x02\x14\0"[..], &fields, &[0; 10], &offset, &[name]].concat());
        body.extend([&b"PK\x03\x04"[..], &fields, &[name], &member.packed].concat());
    }
    let counts = (members.len() as u16).to_le_bytes().repeat(2);
    let place = [directory.len() as u32, body.len() as u32].map(u32::to_le_bytes).concat();
    [&body[..], &directory, b"PK\x05\x06\0\0\0\0", &counts, &place, &[0, 0]].concat()
}

pub fn tar_gz(content: &[u8]) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    let mut header = tar::Header::new_ustar();
    header.set_size(content.len() as u64);
    let written = archive.append_data(&mut header, "a", content).and_then(|()| archive.into_inner()?.finish());
    written.expect("writing to memory")
}
