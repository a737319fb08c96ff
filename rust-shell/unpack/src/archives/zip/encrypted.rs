//! ZIP members under ZipCrypto or WinZip's AES.

use std::io::{self, Read, Write};

use zip::read::{ZipReadOptions, read_zipfile_from_stream_with_options};

use super::headers::{AES, AES_FIELD, Header, LOCAL};
use super::methods::{self, STORED};
use crate::blob::Blob;
use crate::container::{Container, Member};
use crate::found::{Found, Stop, Unread};
use crate::search::search;

/// The flags of PKWARE's strong encryption.
const STRONG: u64 = 0x2040;

pub fn read(container: &mut Container, member: Member, header: &Header, data: &Blob) -> Result<(), Stop> {
    let method = header.aes.map_or(header.method, |[.., method]| method);
    let is_supported = header.flags & STRONG == 0 && methods::is_supported(method) && header.packed < u32::MAX.into();
    let Some(password) = container.password().filter(|_| is_supported) else {
        return container.hold_member(member.name, Unread::Encrypted);
    };
    let mut output = container.walk.output();
    let is_decrypted = decrypt(header, data, &password, &mut output).is_ok();
    let packed = container.finish(member.name, output)?;
    if !is_decrypted {
        return container.wrong_password(Some(member.name));
    }
    let (content, used) = if method == STORED || packed.is_empty() {
        (Some(packed.clone()), packed.len())
    } else {
        let plain = Header { method, flags: header.flags & !1, packed: packed.len(), ..header.clone() };
        let (mut input, mut output) = (packed.reader(), container.walk.output());
        let whole = methods::decode(&plain, &packed, &mut input, &mut output).is_ok();
        (Some(container.finish(member.name, output)?).filter(|_| whole), input.position().min(packed.len()))
    };
    // The second version of AES has only its HMAC, which `decrypt` has checked.
    let has_crc = !matches!(header.aes, Some([2, ..]));
    let is_right =
        |content: &Blob| content.len() == header.size && (!has_crc || u64::from(content.crc32()) == header.crc);
    let Some(content) = content.filter(is_right) else { return container.wrong_password(Some(member.name)) };
    container.add_decrypted(Member { listed: member.listed && !header.name.ends_with('/'), ..member }, &content)?;
    search(container, &packed, used..packed.len())
}

/// The zip crate offers its ciphers only behind a local header. This makes one up that says the member is stored, so
/// that the bytes come out still packed.
fn decrypt(header: &Header, data: &Blob, password: &str, output: &mut dyn Write) -> io::Result<()> {
    let words = |words: &[u64]| words.iter().flat_map(|&word| (word as u16).to_le_bytes()).collect::<Vec<_>>();
    let (method, extra, overhead) = match header.aes {
        Some([_, strength, _]) => {
            let extra = [&words(&[AES_FIELD, 7, 2])[..], b"AE", &[strength as u8, 0, 0]].concat();
            (AES, extra, 16 + 4 * strength)
        }
        None => (STORED, Vec::new(), 12),
    };
    let size = header.packed.checked_sub(overhead).ok_or(io::ErrorKind::InvalidData)?;
    // ZipCrypto compares one byte with the checksum, or with the time if the checksum was not yet known.
    let check = if header.is_streamed() { header.time } else { header.crc >> 16 };
    let (packed, extra_len) = (header.packed, extra.len() as u64);
    let fields = words(&[20, 1, method, 0, 0x21, 0, check, packed, packed >> 16, size, size >> 16, 0, extra_len]);
    let local = [LOCAL, &fields, &extra].concat();

    let mut stream = local.as_slice().chain(data.reader());
    let options = ZipReadOptions::new().password(Some(password.as_bytes())).ignore_crc32(true);
    let mut member = read_zipfile_from_stream_with_options(&mut stream, options)?.ok_or(io::ErrorKind::InvalidData)?;
    if io::copy(&mut member, output)? == size { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
