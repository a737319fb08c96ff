//! Files that sit inside a stream, behind a header or compressed.

use std::io::{self, BufRead, Read, SeekFrom};

use flate2::read::DeflateDecoder;

use crate::documents::Failure;
use crate::found::{Found, Input, Reach};

/// An `Ole10Native` stream: a file that was dropped into a document, or the bare data of an old program's object.
pub fn packaged_file(stream: &mut dyn Input, found: &mut dyn Found) -> Result<(), Failure> {
    match package_header(stream) {
        Ok((name, size)) => found.part(&name, Reach::Doubtful, &mut stream.take(size))?,
        Err(_) => {
            stream.seek(SeekFrom::Start(4))?;
            found.piece("object", Reach::Doubtful, stream)?;
        }
    }
    Ok(())
}

fn package_header(stream: &mut dyn Input) -> io::Result<(String, u64)> {
    if bytes::<6>(stream)?[4..] != [2, 0] {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let (label, source) = (string(stream)?, string(stream)?);
    bytes::<4>(stream)?;
    let temporary_path = u32::from_le_bytes(bytes(stream)?);
    stream.seek(SeekFrom::Current(temporary_path.into()))?;
    let size = u32::from_le_bytes(bytes(stream)?);
    // The label is free text, while the source's name decides what opens the file.
    let name = source.rsplit(['\\', '/']).next().filter(|name| !name.is_empty()).unwrap_or(&label);
    Ok((name.to_owned(), size.into()))
}

/// The embedded objects and the macros of a presentation, each a compound file in a record at the top level.
pub fn slide_objects(stream: &mut dyn Input, found: &mut dyn Found) -> Result<(), Failure> {
    const OBJECT_STORAGE: [u8; 2] = 0x1011_u16.to_le_bytes();
    let mut next = 0;
    while let Ok([version, _, kind_low, kind_high, length @ ..]) = bytes::<8>(stream) {
        let length = u64::from(u32::from_le_bytes(length));
        if [kind_low, kind_high] == OBJECT_STORAGE {
            let mut record = stream.take(length);
            if version >> 4 == 0 {
                found.piece("object", Reach::Doubtful, &mut record)?;
            } else {
                // The size comes before the zlib header. PowerPoint does not always end the data, so the size does.
                let [size @ .., _, _] = bytes::<6>(&mut record)?;
                let mut object = DeflateDecoder::new(record).take(u32::from_le_bytes(size).into());
                found.piece("object", Reach::Doubtful, &mut object)?;
            }
        }
        next += 8 + length;
        if stream.seek(SeekFrom::Start(next)).is_err() {
            break;
        }
    }
    Ok(())
}

/// A picture or object in a compressed Hangul document, where each may still be stored as it is.
pub fn hangul_object(name: &str, stream: &mut dyn Input, found: &mut dyn Found) -> Result<(), Failure> {
    if io::copy(&mut DeflateDecoder::new(&mut *stream).take(4096), &mut io::sink()).is_ok() {
        stream.rewind()?;
        found.part(name, Reach::Doubtful, &mut DeflateDecoder::new(stream))?;
    }
    Ok(())
}

/// The wrapper in which Word keeps macros and objects when it saves as XML or as a web page.
pub fn active_mime(input: &mut dyn Input, head: &[u8], found: &mut dyn Found) -> Result<(), Failure> {
    let Some(&[low, high]) = head.get(30..32) else { return Ok(()) };
    zlib_object(input, 46 + u64::from(u16::from_le_bytes([low, high])), found)
}

/// A compound file that may stand compressed at `start`.
pub fn zlib_object(stream: &mut dyn Input, start: u64, found: &mut dyn Found) -> Result<(), Failure> {
    let header = stream.seek(SeekFrom::Start(start)).and_then(|_| bytes::<2>(stream));
    if header.is_ok_and(|header| header[0] == 0x78 && u16::from_be_bytes(header).is_multiple_of(31)) {
        found.piece("object", Reach::Doubtful, &mut DeflateDecoder::new(stream))?;
    }
    Ok(())
}

fn bytes<const N: usize>(stream: &mut dyn Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    stream.read_exact(&mut bytes).map(|()| bytes)
}

fn string(stream: &mut dyn Input) -> io::Result<String> {
    let mut bytes = Vec::new();
    stream.take(64 << 10).read_until(0, &mut bytes)?;
    let text = bytes.strip_suffix(b"\0").ok_or(io::ErrorKind::InvalidData)?;
    Ok(encoding_rs::WINDOWS_1252.decode(text).0.into_owned())
}
