//! Encrypts a document as Office does.

use std::io::{Cursor, Read, Write};

use aws_lc_rs::cipher::{AES_128, EncryptingKey, UnboundCipherKey};
use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use cfb::CompoundFile;
use ms_offcrypto_writer::Ecma376AgileWriter;

pub fn agile(package: &[u8], password: &str) -> Vec<u8> {
    let mut writer = Ecma376AgileWriter::create(&mut rand_09::rng(), password, Cursor::new(Vec::new())).unwrap();
    writer.write_all(package).unwrap();
    writer.into_inner().unwrap().into_inner()
}

/// As Office 2007 does.
pub fn standard(package: &[u8], password: &str) -> Vec<u8> {
    let sha1 = |parts: &[&[u8]]| digest(&SHA1_FOR_LEGACY_USE_ONLY, &parts.concat()).as_ref().to_vec();
    let (salt, verifier) = ([1; 16], [2; 16]);
    let password: Vec<_> = password.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let stretched = (0..50_000u32).fold(sha1(&[&salt, &password]), |last, round| sha1(&[&round.to_le_bytes(), &last]));
    let seed: Vec<_> = sha1(&[&stretched, &[0; 4]]).iter().map(|byte| byte ^ 0x36).collect();
    let key = EncryptingKey::ecb(UnboundCipherKey::new(&AES_128, &sha1(&[&seed, &[0x36; 44]])[..16]).unwrap()).unwrap();
    let encrypt = |plain: &[u8]| {
        let mut bytes = plain.to_vec();
        bytes.resize(plain.len().next_multiple_of(16), 0);
        key.encrypt(&mut bytes).unwrap();
        bytes
    };
    let header = [0x0002_0003u32, 0x24, 34, 0x24, 0, 0x660e, 0x8004, 128, 0x18, 0, 0].map(u32::to_le_bytes).concat();
    let checks = [encrypt(&verifier), vec![20, 0, 0, 0], encrypt(&sha1(&[&verifier]))].concat();
    let info = [&header[..], &[0, 0, 16, 0, 0, 0], &salt, &checks].concat();
    let package = [&(package.len() as u64).to_le_bytes()[..], &encrypt(package)].concat();

    let mut file = CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new())).unwrap();
    for (name, bytes) in [("EncryptionInfo", info), ("EncryptedPackage", package)] {
        file.create_stream(name).unwrap().write_all(&bytes).unwrap();
    }
    file.into_inner().into_inner()
}

pub fn changed(document: Vec<u8>, stream: &str, change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let (mut file, mut bytes) = (CompoundFile::open(Cursor::new(document)).unwrap(), Vec::new());
    file.open_stream(stream).unwrap().read_to_end(&mut bytes).unwrap();
    change(&mut bytes);
    file.create_stream(stream).unwrap().write_all(&bytes).unwrap();
    file.into_inner().into_inner()
}
