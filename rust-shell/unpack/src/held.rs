//! Containers that neither the walk nor clamd opens, and files that are encrypted as a whole.

use crate::blob::{Blob, Fields};
use crate::found::Unread;

/// Magic numbers, each with its offset, that are too long or too odd for chance or text.
const UNSUPPORTED: &[(usize, &[u8])] = &[
    // Codecs: lzop, Mozilla's lz4, Snappy and S2, lrzip, KWAJ, zisofs
    (0, b"\x89LZO\0\r\n\x1a\n"),
    (0, b"mozLz40\0"),
    (0, b"\xff\x06\0\0sNaPpY"),
    (0, b"\xff\x06\0\0S2sTwO"),
    (0, b"\x82SNAPPY\0"),
    (0, b"LRZI\0"),
    (0, b"KWAJ\x88\xf0\x27\xd1"),
    (0, b"\x37\xe4\x53\x96\xc9\xdb\xd6\x07"),
    // Archives: RPM, WIM, ZPAQ, StuffIt, Zoo, FreeArc, EGG, ALZ
    (0, b"\xed\xab\xee\xdb"),
    (0, b"MSWIM\0\0\0"),
    (0, b"WLPWM\0\0\0"),
    (0, b"7kSt\xa0\x31\x83\xd3"),
    (0, b"zPQ\x01"),
    (0, b"zPQ\x02"),
    (0, b"StuffIt (c)1997"),
    (10, b"rLau\x01"),
    (10, b"rLau\x02"),
    (20, b"\xdc\xa7\xc4\xfd"),
    (0, b"ArC\x01"),
    (0, b"EGGA\0\x01"),
    (0, b"ALZ\x01"),
    // Disks: VHD, VHDX, VMDK, QCOW, VDI, GPT
    (0, b"conectix\0\0"),
    (0, b"COWD\x01\0\0\0"),
    (0, b"QFI\xfb"),
    (64, b"\x7f\x10\xda\xbe"),
    (512, b"EFI PART\0\0\x01\0"),
    (4096, b"EFI PART\0\0\x01\0"),
    // File systems: HFS+, APFS, XFS, EROFS, cramfs
    (1024, b"H+\0\x04"),
    (1024, b"HX\0\x05"),
    (32, b"NXSB\0\x10\0\0"),
    (0, b"XFSB\0\0"),
    (1024, b"\xe2\xe1\xf5\xe0"),
    (0, b"\x45\x3d\xcd\x28"),
];

/// Magic numbers that a text could have too. They count only if the head has a byte that no text has.
const UNSUPPORTED_IF_BINARY: &[(usize, &[u8])] = &[
    // bzip3, LZFSE, ACE, StuffIt
    (0, b"BZ3v1"),
    (0, b"bvx1"),
    (0, b"bvx2"),
    (0, b"bvxn"),
    (7, b"**ACE**"),
    (0, b"StuffIt!"),
    (0, b"StuffIt (c)"),
    // VHDX, NTFS, exFAT, FAT
    (0, b"vhdxfile"),
    (3, b"NTFS    "),
    (3, b"EXFAT   "),
    (54, b"FAT12   "),
    (54, b"FAT16   "),
    (82, b"FAT32   "),
];

const ENCRYPTED: &[(usize, &[u8])] = &[
    (0, b"age-encryption.org/v"),
    (0, b"-----BEGIN AGE ENCRYPTED FILE-----"),
    // `openssl enc`, in base64
    (0, b"U2FsdGVkX1"),
    // LUKS, BitLocker, DMG
    (0, b"LUKS\xba\xbe"),
    (3, b"-FVE-FS-"),
    (0, b"encrcdsa\0"),
];

pub fn reason(blob: &Blob, head: &[u8]) -> Option<Unread> {
    let has_any = |magics: &[(usize, &[u8])]| magics.iter().any(|(at, magic)| head.has(*at, magic));
    let is_binary = || head.iter().take(512).any(|&byte| byte < 9);
    let is_salted = head.starts_with(b"Salted__")
        && !head.iter().take(64).all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    if has_any(ENCRYPTED) || is_salted || is_openpgp(head) {
        return Some(Unread::Encrypted);
    }
    let unsupported = has_any(UNSUPPORTED)
        || (has_any(UNSUPPORTED_IF_BINARY) && is_binary())
        || is_other_packed(blob, head)
        || is_other_disk(blob, head);
    unsupported.then_some(Unread::UnsupportedContainer)
}

fn is_other_packed(blob: &Blob, head: &[u8]) -> bool {
    match head {
        // compress: its first code is a plain byte.
        [0x1f, 0x9d, 0x89..=0x90, _, second, ..] => second & 1 == 0,
        // zstd from before its first stable release
        [0x1e | 0x20..=0x27 | 0x29..=0x2f, 0xb5, 0x2f, 0xfd, ..] => true,
        // Apple's pbzx and its kin, and Apple Archive
        [b'p', b'b', b'z', b'x' | b'e' | b'z' | b'4', 0, ..] => true,
        [b'A', b'A', b'0', b'1', ..] => head.has(6, b"TYP1"),
        [b'S', b'I', b'T', b'!', ..] => head.has(10, b"rLau"),
        [b'M', b'Z', ..] => {
            head.has(head.le_at(60, 4) as usize, b"PE\0\0") && blob.find(b"Inno Setup Setup Data (").next().is_some()
        }
        _ => false,
    }
}

fn is_other_disk(blob: &Blob, head: &[u8]) -> bool {
    let trailer = blob.get(blob.len().saturating_sub(512), 10);
    let is_udf =
        (16..24).any(|sector| head.has(sector * 2048 + 1, b"NSR02\x01") || head.has(sector * 2048 + 1, b"NSR03\x01"));
    let is_vmdk = head.starts_with(b"KDMV") && head.le_at(4, 4) < 16;
    let is_squashfs =
        (head.starts_with(b"hsqs") && head.le_at(28, 2) < 16) || (head.starts_with(b"sqsh") && head.be_at(28, 2) < 16);
    let is_ext = head.has(1080, b"\x53\xef")
        && head.le_at(1082, 4) & 0xfff0_fff0 == 0
        && head.le_at(1024, 4) > 0
        && head.le_at(1048, 4) <= 6;
    let is_apple_map = head.starts_with(b"ER") && head.has(512, b"PM\0\0");
    trailer.starts_with(b"koly\0\0\0\x04")
        || trailer.starts_with(b"conectix\0\0")
        || blob.has(65_600, b"_BHRfS_M")
        || (head.len() > 32 && (is_udf || is_vmdk || is_squashfs || is_ext || is_apple_map))
        || has_partition_table(head, blob.len())
}

/// The boot sector's mark is only two bytes, so the table before it must make sense and point into the file.
fn has_partition_table(head: &[u8], len: u64) -> bool {
    if !head.has(510, b"\x55\xaa") {
        return false;
    }
    let mut partitions = head[446..510].chunks(16);
    partitions.clone().all(|entry| entry[0] & 0x7f == 0)
        && partitions
            .any(|entry| entry[4] != 0 && entry.le_at(12, 4) > 0 && (1..len / 512).contains(&entry.le_at(8, 4)))
}

/// An encrypted OpenPGP message is a session key packet, followed by another or by the encrypted data.
fn is_openpgp(head: &[u8]) -> bool {
    let (tag, start, len) = match *head {
        [first @ (0x84 | 0x8c), len, ..] => (first >> 2 & 15, 2, len as usize),
        [first @ (0x85 | 0x8d), ..] => (first >> 2 & 15, 3, head.be_at(1, 2) as usize),
        [first @ (0xc1 | 0xc3), len @ 0..192, ..] => (first & 15, 2, len as usize),
        [first @ (0xc1 | 0xc3), 192..224, ..] => (first & 15, 3, head.be_at(1, 2) as usize - (192 << 8) + 192),
        _ => return false,
    };
    let is_key = match (tag, head.get(start..start + len).unwrap_or_default()) {
        // What GnuPG writes for a passphrase is exact enough to count by itself.
        (3, [4, 1..=13, 3, 1..=14, ..]) if matches!(len, 13 | 46) => return true,
        // For a public key. RSA and ElGamal go on with a number whose length in bits fits the packet.
        (1, body @ [3, _, _, _, _, _, _, _, _, 1 | 2, ..]) => body.be_at(10, 2).div_ceil(8) as usize + 12 == len,
        (1, body @ [3, _, _, _, _, _, _, _, _, 16, ..]) => {
            (body.be_at(10, 2).div_ceil(8) as usize * 2 + 14).abs_diff(len) < 4
        }
        (1, [3, _, _, _, _, _, _, _, _, 18, 1..=4, ..] | [3, _, _, _, _, _, _, _, _, 25 | 26, ..]) => len < 256,
        (1, [6, 21, 4, ..] | [6, 33, 6, ..] | [6, 0, 1 | 18 | 25 | 26, ..]) => len < 600,
        // For a passphrase: the version, the cipher, and how the key is derived.
        (
            3,
            [4, 1..=13, 0 | 1 | 3, 1..=14, ..]
            | [4, 7..=9, 4, ..]
            | [5, 7..=13, 1..=3, 3, ..]
            | [6, _, 7..=13, 1..=3, ..],
        ) => len < 128,
        _ => false,
    };
    is_key && matches!(head.get(start + len), Some(0x84 | 0x85 | 0x8c | 0xa4..=0xa7 | 0xc1 | 0xc3 | 0xc9 | 0xd2 | 0xd4))
}
