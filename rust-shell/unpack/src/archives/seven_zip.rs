//! 7z.

use std::io::{self, Read};

use deflate64::Deflate64Decoder;
use lzma_rust2::filter::bcj::BcjReader;
use sevenz_rust2::{Archive, BlockDecoder, EncoderMethod, Error, Password};

use crate::blob::{Blob, Fields, Reader};
use crate::codecs::MAX_MODEL;
use crate::container::{Container, Member};
use crate::found::{Found, Stop, Unread};
use crate::search::search;

pub const MAGIC: &[u8] = b"7z\xbc\xaf\x27\x1c";
const START_HEADER: u64 = 32;

/// 7-Zip's strongest setting has a dictionary of `MAX_MODEL`, and a decoder needs a little besides.
const MEMORY_KIB: usize = (MAX_MODEL as usize >> 10) + 8192;

/// The archive's length, if the checksums of both its headers are right.
pub fn sound_len(container: &mut Container, blob: &Blob) -> Result<Option<u64>, Stop> {
    let start = blob.get(0, START_HEADER as usize);
    if u64::from(blob.slice(12, 20).crc32()) != start.le_at(8, 4) {
        return Ok(None);
    }
    let header = blob.skip(START_HEADER).slice(start.le_at(12, 8), start.le_at(20, 8));
    container.walk.spend(header.len())?;
    let is_sound = !header.is_empty() && u64::from(header.crc32()) == start.le_at(28, 4);
    Ok(is_sound.then(|| START_HEADER + start.le_at(12, 8) + header.len()))
}

pub fn read(container: &mut Container, blob: &Blob) -> Result<u64, Stop> {
    let (mut input, password) = (blob.reader(), Password::from(container.password().as_deref().unwrap_or_default()));
    let mut archive = match Archive::read_with_memory_limit(&mut input, &Password::empty(), MEMORY_KIB) {
        Ok(archive) => archive,
        Err(error) if reason(&error) == Unread::Encrypted && !password.is_empty() => {
            match Archive::read_with_memory_limit(&mut blob.reader(), &password, MEMORY_KIB) {
                Ok(archive) => container.unlocked(None).map(|()| archive)?,
                Err(error) => return stays_locked(container, None, &error).map(|()| START_HEADER),
            }
        }
        Err(_) if blob.get(12, 20) == [0; 20][..] && blob.len() == START_HEADER => return Ok(START_HEADER),
        // A piece of a copy, as a cabinet's blocks leave them, has lost its directory.
        Err(_) if container.mode.guessed && sound_len(container, blob)?.is_none() => return Ok(START_HEADER),
        Err(error) => {
            container.hold(reason(&error));
            return Ok(START_HEADER);
        }
    };
    let with_checksums = (!password.is_empty()).then(|| archive.clone());
    // A wrong checksum would hide the members that follow in the same block.
    archive.files.iter_mut().for_each(|file| file.has_crc = false);
    archive.blocks.iter_mut().for_each(|block| block.has_crc = false);

    for (index, block) in archive.blocks.iter().enumerate() {
        container.walk.spend(0)?;
        let decoder = BlockDecoder::new_with_memory_limit(1, MEMORY_KIB, index, &archive, &password, &mut input);
        if block.coders.iter().any(|coder| coder.encoder_method_id() == EncoderMethod::ID_AES256_SHA256) {
            let name = decoder.entries().first().map_or("", |file| file.name());
            match &with_checksums {
                Some(archive) => {
                    let mut input = blob.reader();
                    let decoder =
                        BlockDecoder::new_with_memory_limit(1, MEMORY_KIB, index, archive, &password, &mut input);
                    read_encrypted(container, decoder, name)?;
                }
                None => container.hold_member(name, Unread::Encrypted)?,
            }
            continue;
        }
        if let Some(file) = decoder.entries().iter().find(|file| file.size() > container.walk.bytes_left()) {
            container.hold_member(file.name(), Unread::ScanLimitsExceeded)?;
            continue;
        }
        if let Some(mut content) = deflate64(blob, &archive, index) {
            for file in decoder.entries().iter().filter(|file| file.has_stream()) {
                let mut content = content.by_ref().take(file.size());
                if !container.add_decoded(Member::named(file.name()), &mut content)? || content.limit() > 0 {
                    container.hold(Unread::UnsupportedContainer);
                    break;
                }
            }
            continue;
        }
        let mut added = Ok(true);
        let decoded = decoder.for_each_entries(&mut |file, content| {
            if file.has_stream() {
                added = container.add_decoded(Member::named(file.name()), content);
            }
            Ok(matches!(added, Ok(true)))
        });
        added?;
        if let Err(error) = decoded {
            container.hold(reason(&error));
        }
    }
    let packed_start = START_HEADER.saturating_add(archive.pack_pos());
    search(container, blob, START_HEADER..packed_start)?;
    Ok(archive.pack_sizes().iter().fold(packed_start, |end, &size| end.saturating_add(size)))
}

/// `name` is that of the block's first member.
fn read_encrypted(container: &mut Container, decoder: BlockDecoder<Reader>, name: &str) -> Result<(), Stop> {
    // Only the checksums tell a wrong password from the right one.
    if decoder.entries().iter().any(|file| file.has_stream() && !file.has_crc) {
        return container.hold_member(name, Unread::Encrypted);
    }
    let mut added = Ok(());
    let decoded = decoder.for_each_entries(&mut |file, content| {
        let mut output = container.walk.output();
        let copied = io::copy(content, &mut output);
        added = match container.finish(file.name(), output) {
            Ok(_) if copied? != file.size() => return Err(Error::ChecksumVerificationFailed),
            Ok(content) if file.has_stream() => container.add_decrypted(Member::named(file.name()), &content),
            finished => finished.map(drop),
        };
        Ok(added.is_ok())
    });
    added?;
    decoded.map(drop).or_else(|error| stays_locked(container, Some(name), &error))
}

fn stays_locked(container: &mut Container, name: Option<&str>, error: &Error) -> Result<(), Stop> {
    match error {
        Error::UnsupportedCompressionMethod(_) => container.unread(name, Unread::Encrypted),
        // The crate refuses more rounds of key derivation than 7-Zip does, and has no error of its own for that.
        _ if error.to_string().contains("num_cycles_power") => container.unread(name, Unread::ScanLimitsExceeded),
        _ => container.wrong_password(name),
    }
}

/// The 7z crate lacks this method. 7-Zip puts a filter before it if the files are programs.
fn deflate64(blob: &Blob, archive: &Archive, block: usize) -> Option<Box<dyn Read>> {
    let stream = *archive.stream_map.block_first_pack_stream_index().get(block)?;
    let packed = blob.skip(START_HEADER).skip(archive.pack_pos());
    let packed =
        packed.slice(*archive.stream_map.pack_stream_offsets().get(stream)?, *archive.pack_sizes().get(stream)?);
    let coders = archive.blocks[block].ordered_coder_iter().take(3);
    let content = || Deflate64Decoder::with_buffer(packed.reader());
    match coders.map(|(_, coder)| coder.encoder_method_id()).collect::<Vec<_>>()[..] {
        [EncoderMethod::ID_DEFLATE64] => Some(Box::new(content())),
        [EncoderMethod::ID_DEFLATE64, EncoderMethod::ID_BCJ_X86] => Some(Box::new(BcjReader::new_x86(content(), 0))),
        _ => None,
    }
}

fn reason(error: &Error) -> Unread {
    match error {
        Error::PasswordRequired => Unread::Encrypted,
        Error::MaxMemLimited { .. } => Unread::ScanLimitsExceeded,
        _ => Unread::UnsupportedContainer,
    }
}
