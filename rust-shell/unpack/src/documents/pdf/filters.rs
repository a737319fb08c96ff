//! The decoded content of a PDF stream. The parser decodes in memory and without a limit, so it gets one filter at a
//! time, and never one that can expand a thousandfold.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use flate2::Compression;
use flate2::bufread::{DeflateDecoder, ZlibEncoder};
use hayro_syntax::object::{Dict, Object, Stream};
use hayro_syntax::reader::{Reader, ReaderContext, ReaderExt};
use weezl::decode::Decoder;
use weezl::{BitOrder, LzwStatus};

use crate::documents::encodings::batches;
use crate::found::Unread::{self, ScanLimitsExceeded, UnsupportedContainer};

pub type Bytes<'a> = Box<dyn BufRead + 'a>;

const MOST_FILTERS: usize = 8;
const MOST_IN_MEMORY: u64 = 32 << 20;
/// A filter can read without end and write nothing, which no limit on the output would stop.
const MOST_BETWEEN_FILTERS: u64 = 512 << 20;

pub fn decode<'a>(dict: &Dict, mut data: Bytes<'a>) -> Result<Bytes<'a>, Unread> {
    let (filters, parameters) = (list(dict, "Filter", "F")?, list(dict, "DecodeParms", "DP")?);
    if filters.len() > MOST_FILTERS {
        return Err(ScanLimitsExceeded);
    }
    for (index, filter) in filters.iter().enumerate() {
        let set = parameters.get(index).cloned().and_then(Object::into_dict).unwrap_or_default();
        let number = |key, default| if set.contains_key(key) { set.get(key) } else { Some(default) };
        let number = |key, default: u32| number(key, default).ok_or(UnsupportedContainer);
        let (Object::Name(name), packed) = (filter, Box::new(data.take(MOST_BETWEEN_FILTERS))) else {
            return Err(UnsupportedContainer);
        };
        let predictor;
        (data, predictor) = match &**name {
            b"FlateDecode" | b"Fl" => (inflate(packed), number("Predictor", 1)?),
            b"LZWDecode" | b"LZW" => (lzw(packed, number("EarlyChange", 1)? != 0), number("Predictor", 1)?),
            b"ASCIIHexDecode" | b"AHx" => (by_parser("/AHx", packed, MOST_IN_MEMORY)?, 1),
            b"ASCII85Decode" | b"A85" => (by_parser("/A85", packed, MOST_IN_MEMORY)?, 1),
            b"RunLengthDecode" | b"RL" => (by_parser("/RL", packed, MOST_IN_MEMORY / 16)?, 1),
            b"Crypt" => (packed as Bytes, 1),
            _ => return Err(UnsupportedContainer),
        };
        if predictor > 1 {
            // Viewers disagree on which filter these parameters belong to.
            if is_array(dict, ["Filter", "F"]) != is_array(dict, ["DecodeParms", "DP"]) {
                return Err(UnsupportedContainer);
            }
            // The parser undoes a predictor only after Flate, so the bytes are stored in that once more.
            let (colors, bits, columns) = (number("Colors", 1)?, number("BitsPerComponent", 8)?, number("Columns", 1)?);
            let set = format!("/Predictor {predictor}/Colors {colors}/BitsPerComponent {bits}/Columns {columns}");
            let stored = ZlibEncoder::new(data, Compression::none());
            data = by_parser(&format!("/Fl/DecodeParms<<{set}>>"), stored, MOST_IN_MEMORY)?;
        }
    }
    Ok(data)
}

/// A value that may be missing, single or an array, and may stand under a short key.
fn list<'a>(dict: &Dict<'a>, key: &str, short: &str) -> Result<Vec<Object<'a>>, Unread> {
    if dict.contains_key(key) && dict.contains_key(short) {
        return Err(UnsupportedContainer);
    }
    let Some(key) = [key, short].into_iter().find(|key| dict.contains_key(key)) else { return Ok(Vec::new()) };
    match dict.get::<Object>(key).ok_or(UnsupportedContainer)? {
        Object::Array(array) => {
            let items: Vec<_> = array.iter::<Object>().collect();
            (items.len() == array.raw_iter().count()).then_some(items).ok_or(UnsupportedContainer)
        }
        Object::Null(_) => Ok(Vec::new()),
        single => Ok(vec![single]),
    }
}

fn is_array(dict: &Dict, keys: [&str; 2]) -> bool {
    keys.iter().any(|key| matches!(dict.get::<Object>(key), Some(Object::Array(_))))
}

/// Like viewers, it heeds neither the zlib header nor the checksum.
fn inflate(mut packed: Bytes) -> Bytes {
    let mut header = Vec::new();
    match (&mut packed).take(2).read_to_end(&mut header) {
        Ok(0) => return packed,
        Ok(_) if header[0] & 0x0f == 8 => header.clear(),
        _ => {}
    }
    Box::new(BufReader::new(DeflateDecoder::new(Cursor::new(header).chain(packed))))
}

fn lzw(mut packed: Bytes, early_change: bool) -> Bytes {
    let mut decoder = if early_change { Decoder::with_tiff_size_switch } else { Decoder::new }(BitOrder::Msb, 8);
    Box::new(BufReader::new(batches(move |out| {
        out.resize(16 << 10, 0);
        let step = decoder.decode_bytes(packed.fill_buf()?, out);
        packed.consume(step.consumed_in);
        out.truncate(step.consumed_out);
        let status = step.status.map_err(io::Error::other)?;
        Ok(!matches!(status, LzwStatus::Done) && step.consumed_in + step.consumed_out > 0)
    })))
}

/// Lets the parser decode up to `most` bytes, as a stream with this `/Filter`.
fn by_parser<'a>(filter: &str, packed: impl Read, most: u64) -> Result<Bytes<'a>, Unread> {
    let header = |length: usize| format!("<</Filter{filter}/Length {length:10}>>stream\n").into_bytes();
    let mut source = header(0);
    let length = packed.take(most).read_to_end(&mut source).map_err(|_| UnsupportedContainer)?;
    if length as u64 == most {
        return Err(ScanLimitsExceeded);
    }
    source.splice(..header(0).len(), header(length));
    source.extend(b"\nendstream");
    let stream = Reader::new(&source).read_indirect::<Stream>(&ReaderContext::dummy());
    let decoded = stream.and_then(|stream| stream.decoded_data().ok()).ok_or(UnsupportedContainer)?;
    Ok(Box::new(Cursor::new(decoded.into_owned())))
}
