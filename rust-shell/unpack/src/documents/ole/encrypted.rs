//! An OOXML document with a password to open, under the agile or the standard encryption of MS-OFFCRYPTO.

use std::collections::HashMap;
use std::io::{Cursor, Read, Seek};
use std::path::Path;

use aes::cipher::block_padding::NoPadding;
use aes::cipher::{BlockModeDecrypt, KeyIvInit};
use aes::{Aes128, Aes192, Aes256};
use base64::prelude::{BASE64_STANDARD, Engine};
use cfb::CompoundFile;
use hmac::{EagerHash, Hmac, KeyInit, Mac};
use quick_xml::events::Event;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::blob::Fields;
use crate::documents::Failure;
use crate::found::{Found, Reach, Unread};

/// The package is decrypted in memory.
const LARGEST: u64 = 128 << 20;
/// The specification's limit. Office uses a hundredth of it.
const MOST_ROUNDS: u32 = 10_000_000;

// Each value in the description has a constant of its own, from which its key or IV is made.
const VERIFIER: u64 = 0xfea7_d276_3b4b_9e79;
const VERIFIER_HASH: u64 = 0xd7aa_0f6d_3061_344e;
const KEY: u64 = 0x146e_0be7_abac_d0d6;
const HMAC_KEY: u64 = 0x5fb2_ad01_0cb9_e1f6;
const HMAC_VALUE: u64 = 0xa067_7f02_b22c_8433;

enum Locked {
    WrongPassword,
    Unsupported,
    TooSlow,
}

pub fn open<F: Read + Seek>(file: &mut CompoundFile<F>, path: &Path, found: &mut dyn Found) -> Result<(), Failure> {
    let mut read = |path: &Path| -> Result<_, Failure> {
        let mut bytes = Vec::new();
        let length = file.open_stream(path)?.take(LARGEST).read_to_end(&mut bytes)?;
        if length as u64 == LARGEST { Err(Failure::TooLarge) } else { Ok(bytes) }
    };
    let info = read(&path.with_file_name("EncryptionInfo")).unwrap_or_default();
    let mut package = read(path)?;
    let password: Vec<u8> = found.password().unwrap_or_default().encode_utf16().flat_map(u16::to_le_bytes).collect();
    let decrypted = match info[..] {
        _ if package.len() < 8 => Err(Locked::Unsupported),
        [4, 0, 4, 0, _, _, _, _, ..] => agile(&info[8..], &mut package, &password),
        [2..=4, 0, 2, 0, ..] => standard(&info, &mut package, &password),
        _ => Err(Locked::Unsupported),
    };
    // Some programs believe the stated size and others do not, so only padding may follow it.
    let (size, plain) = (package.le_at(0, 8), package.get(8..).unwrap_or_default());
    let document = plain.get(..size as usize).filter(|document| plain.len() - document.len() <= 4096);
    match (decrypted, document.filter(|document| zip::ZipArchive::new(Cursor::new(document)).is_ok())) {
        (Ok(()), Some(mut document)) => {
            found.unlocked(Some(&plain[document.len()..]).filter(|padding| padding.len() > 16))?;
            found.part("decrypted", Reach::Doubtful, &mut document)?;
        }
        (Ok(()) | Err(Locked::WrongPassword), _) => found.wrong_password(None)?,
        (Err(Locked::Unsupported), _) => found.unread(None, Unread::Encrypted)?,
        (Err(Locked::TooSlow), _) => return Err(Failure::TooLarge),
    }
    Ok(())
}

/// The attributes of one element of the description.
struct Element(HashMap<String, String>);

impl Element {
    /// The only element that has this name and the attribute `mark`. Of two, another program might choose the other.
    fn with(xml: &[u8], name: &str, mark: &str) -> Result<Self, Locked> {
        let (mut reader, mut matches) = (quick_xml::Reader::from_reader(xml), Vec::new());
        loop {
            match reader.read_event().map_err(|_| Locked::Unsupported)? {
                Event::Start(tag) | Event::Empty(tag) if text(tag.local_name().into_inner()) == name => {
                    let pairs = tag.attributes().map(|pair| pair.map(|pair| (text(pair.key.0), text(&*pair.value))));
                    let pairs: HashMap<_, _> = pairs.collect::<Result<_, _>>().map_err(|_| Locked::Unsupported)?;
                    matches.extend(pairs.contains_key(mark).then_some(Self(pairs)));
                }
                Event::Eof => return matches.pop().filter(|_| matches.is_empty()).ok_or(Locked::Unsupported),
                _ => {}
            }
        }
    }

    fn text(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    fn bytes(&self, name: &str) -> Result<Vec<u8>, Locked> {
        BASE64_STANDARD.decode(self.text(name)).ok().filter(|bytes| !bytes.is_empty()).ok_or(Locked::Unsupported)
    }

    fn key_length(&self) -> Result<usize, Locked> {
        match ["cipherAlgorithm", "cipherChaining", "keyBits"].map(|name| self.text(name)) {
            ["AES", "ChainingModeCBC", "128"] => Ok(16),
            ["AES", "ChainingModeCBC", "192"] => Ok(24),
            ["AES", "ChainingModeCBC", "256"] => Ok(32),
            _ => Err(Locked::Unsupported),
        }
    }
}

fn text(bytes: impl AsRef<[u8]>) -> String {
    String::from_utf8_lossy(bytes.as_ref()).into_owned()
}

fn agile(xml: &[u8], package: &mut [u8], password: &[u8]) -> Result<(), Locked> {
    let data = Element::with(xml, "keyData", "saltValue")?;
    let integrity = Element::with(xml, "dataIntegrity", "encryptedHmacKey")?;
    let lock = Element::with(xml, "encryptedKey", "spinCount")?;
    let decrypt = match data.text("hashAlgorithm") {
        hash if hash != lock.text("hashAlgorithm") => return Err(Locked::Unsupported),
        "SHA1" | "SHA-1" => agile_with::<Sha1>,
        "SHA256" => agile_with::<Sha256>,
        "SHA384" => agile_with::<Sha384>,
        "SHA512" => agile_with::<Sha512>,
        _ => return Err(Locked::Unsupported),
    };
    decrypt([data, integrity, lock], package, password)
}

fn agile_with<H: EagerHash + Digest>(
    [data, integrity, lock]: [Element; 3],
    package: &mut [u8],
    password: &[u8],
) -> Result<(), Locked> {
    let (rounds, salt) = (lock.text("spinCount").parse().map_err(|_| Locked::Unsupported)?, lock.bytes("saltValue")?);
    let (stretched, hash_length) = (stretch::<H>(&salt, password, rounds)?, <H as Digest>::output_size());
    let open = |element: &Element, name, key: &[u8], iv: &[u8], length| {
        let mut value = element.bytes(name)?;
        cbc(key, iv, &mut value)?;
        value.get(..length).map(<[u8]>::to_vec).ok_or(Locked::Unsupported)
    };
    let by_password = |name, constant: u64, length| {
        let key = fit(&hash::<H>(&stretched, &constant.to_be_bytes()), lock.key_length()?);
        open(&lock, name, &key, &salt, length)
    };
    let verifier = by_password("encryptedVerifierHashInput", VERIFIER, salt.len())?;
    if hash::<H>(&verifier, &[]) != by_password("encryptedVerifierHashValue", VERIFIER_HASH, hash_length)? {
        return Err(Locked::WrongPassword);
    }

    let (key, salt) = (by_password("encryptedKeyValue", KEY, data.key_length()?)?, data.bytes("saltValue")?);
    let by_key =
        |name, constant: u64| open(&integrity, name, &key, &hash::<H>(&salt, &constant.to_be_bytes()), hash_length);
    let hmac = Hmac::<H>::new_from_slice(&by_key("encryptedHmacKey", HMAC_KEY)?).map_err(|_| Locked::Unsupported)?;
    let expected = by_key("encryptedHmacValue", HMAC_VALUE)?;
    hmac.chain_update(&*package).verify_slice(&expected).map_err(|_| Locked::WrongPassword)?;
    let mut segments = (0u32..).zip(package[8..].chunks_mut(4096));
    segments.try_for_each(|(index, segment)| cbc(&key, &hash::<H>(&salt, &index.to_le_bytes()), segment))
}

fn standard(info: &[u8], package: &mut [u8], password: &[u8]) -> Result<(), Locked> {
    let key_length = match (info.le_at(20, 4), info.le_at(28, 4)) {
        (0x660e, 128) => 16,
        (0x660f, 192) => 24,
        (0x6610, 256) => 32,
        _ => return Err(Locked::Unsupported),
    };
    let fields =
        info.get(12 + info.le_at(8, 4) as usize..).filter(|fields| fields.len() >= 72).ok_or(Locked::Unsupported)?;
    let seed = hash::<Sha1>(&stretch::<Sha1>(&fields[4..20], password, 50_000)?, &[0; 4]);
    let half = |pad: u8| Sha1::digest((0..64).map(|at| seed.get(at).unwrap_or(&0) ^ pad).collect::<Vec<_>>());
    let key = [half(0x36), half(0x5c)].concat();
    // ECB is CBC with the chaining undone.
    let ecb = |bytes: &mut [u8]| {
        let encrypted = bytes.to_vec();
        cbc(&key[..key_length], &[0; 16], bytes)?;
        bytes.iter_mut().skip(16).zip(encrypted).for_each(|(byte, chained)| *byte ^= chained);
        Ok(())
    };
    let mut verifier = [&fields[20..36], &fields[40..72]].concat();
    ecb(&mut verifier)?;
    if hash::<Sha1>(&verifier[..16], &[]) != verifier[16..36] {
        return Err(Locked::WrongPassword);
    }
    package[8..].chunks_mut(64 << 10).try_for_each(ecb)
}

fn stretch<H: Digest>(salt: &[u8], password: &[u8], rounds: u32) -> Result<Vec<u8>, Locked> {
    if rounds > MOST_ROUNDS {
        return Err(Locked::TooSlow);
    }
    Ok((0..rounds).fold(hash::<H>(salt, password), |last, round| hash::<H>(&round.to_le_bytes(), &last)))
}

fn hash<H: Digest>(first: &[u8], second: &[u8]) -> Vec<u8> {
    H::new().chain_update(first).chain_update(second).finalize().to_vec()
}

/// Cuts or pads a key or an IV to its length.
fn fit(bytes: &[u8], length: usize) -> Vec<u8> {
    bytes.iter().copied().chain(std::iter::repeat(0x36)).take(length).collect()
}

fn cbc(key: &[u8], iv: &[u8], bytes: &mut [u8]) -> Result<(), Locked> {
    fn with<M: BlockModeDecrypt + KeyIvInit>(key: &[u8], iv: &[u8], bytes: &mut [u8]) -> Option<()> {
        M::new_from_slices(key, iv).ok()?.decrypt_padded::<NoPadding>(bytes).ok().map(drop)
    }
    let decrypt = match key.len() {
        16 => with::<cbc::Decryptor<Aes128>>,
        24 => with::<cbc::Decryptor<Aes192>>,
        _ => with::<cbc::Decryptor<Aes256>>,
    };
    decrypt(key, &fit(iv, 16), bytes).ok_or(Locked::Unsupported)
}
