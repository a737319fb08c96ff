//! What kind of file some bytes are.

pub mod cms;
pub mod mail;
pub mod markup;
mod names;
mod office;
mod structured;
pub mod text;
mod traits;

#[cfg(test)]
mod tests;

use file_format::FileFormat;
use memchr::memmem;

pub use self::names::names;
pub use self::traits::traits;
use crate::found::Input;

const BINARY: &str = "application/octet-stream";

/// The type of `input`, whose first 64 KiB are `head`.
pub fn media_type(input: &mut dyn Input, head: &[u8]) -> String {
    let start = text::as_utf8(head);
    let is_text = text::is_text(&start);
    // Most parts are XML, on which the detector is slow.
    if is_text && let Some(markup) = markup::media_type(&start) {
        return markup.to_owned();
    }
    if head.starts_with(b"PK\x03\x04") && office::claims_huge_mimetype(input).unwrap_or(true) {
        return "application/zip".to_owned();
    }
    let format = input.rewind().and_then(|()| FileFormat::from_reader(&mut *input)).unwrap_or_default();
    let unknown = matches!(format, FileFormat::ArbitraryBinaryData | FileFormat::PlainText);
    let starts_as_text = start[..start.len().min(2)].is_ascii() || text::utf16(head).is_some();
    match format {
        FileFormat::Empty => format.media_type(),
        _ if cms::content_of(head).is_some() => "application/pkcs7-mime",
        _ if unknown && let Some(media_type) = missed(head, is_text) => media_type,
        _ if is_text && can_be_text(&format, head) => format.media_type(),
        // Short magic numbers, such as `MZ` and `ID3`, also start texts. A tar starts with a name, whatever that is.
        _ if unknown || is_xml_or_html(&format) || (is_text && starts_as_text && !start.contains(&0)) => {
            of_text(&start, is_text)
        }
        FileFormat::CompoundFileBinary => office::of_compound_file(input).unwrap_or(format.media_type()),
        FileFormat::OfficeOpenXmlDocument
        | FileFormat::OfficeOpenXmlSpreadsheet
        | FileFormat::OfficeOpenXmlPresentation => office::of_package(input).unwrap_or(format.media_type()),
        // Encoders leave padding between the tag and the first frame.
        FileFormat::Id3v2 => "audio/mpeg",
        _ => format.media_type(),
    }
    .to_owned()
}

/// What the detector lacks, or gives up on when the file is cut short. A ZIP whose directory is damaged is still one,
/// to a deny list and to other programs.
fn missed(head: &[u8], is_text: bool) -> Option<&'static str> {
    Some(match head {
        [b'P', b'K', 3, 4, ..] => "application/zip",
        _ if is_text => return None,
        [0, 0, _, _, b'f', b't', b'y', b'p', ..] => "video/mp4",
        [b'I', b'D', b'3', 2..=4, ..] => "audio/mpeg",
        [0x78, 0x9f, 0x3e, 0x22, ..] => "application/vnd.ms-tnef",
        [0xe4, 0x52, 0x5c, 0x7b, 0x8c, 0xd8, 0xa7, 0x4d, ..] => "application/onenote",
        _ => return None,
    })
}

fn of_text(start: &[u8], is_text: bool) -> &'static str {
    if let Some(markup) = markup::media_type(start) {
        markup
    } else if is_text && mail::is_mail(start) {
        if mail::is_mbox(start) { "application/mbox" } else { "message/rfc822" }
    } else if is_text && text::has_mac_lines(start) {
        of_text(&text::without_mac_lines(start), true)
    } else if is_pdf_after_junk(start) {
        "application/pdf"
    } else if is_text {
        structured::media_type(start).unwrap_or("text/plain")
    } else {
        BINARY
    }
}

/// Viewers look for the header in the first 1,024 bytes. A text that only mentions it has no object.
fn is_pdf_after_junk(head: &[u8]) -> bool {
    memmem::find(&head[..head.len().min(1024)], b"%PDF-").is_some_and(|at| text::contains(&head[at..], b" 0 obj"))
}

fn is_xml_or_html(format: &FileFormat) -> bool {
    let media_type = format.media_type();
    matches!(media_type, "text/xml" | "text/html") || markup::DIALECTS.contains(format) || media_type == markup::SVG
}

/// Whether a file of this format can start as plain text, and has a magic number that no other text has by chance.
fn can_be_text(format: &FileFormat, head: &[u8]) -> bool {
    const PREFIXES: [&str; 15] = [
        "application/pdf",
        "application/pgp",
        "application/postscript",
        "application/rtf",
        "application/x-age-encryption",
        "application/x-archive",
        "application/x-dxf",
        "application/x-pem-file",
        "application/x-subrip",
        "application/vnd.debian",
        "audio/x-mpegurl",
        "audio/x-scpls",
        "image/x-eps",
        "image/x-xpixmap",
        "model/",
    ];
    match format.media_type() {
        _ if is_xml_or_html(format) => false,
        "text/plain" | "model/x-draco" | "model/x-vox" => false,
        bitmap if bitmap.starts_with("image/x-portable-") => {
            matches!(head, [_, b'1'..=b'3', rest @ ..] if matches!(rest.trim_ascii_start(), [b'#' | b'0'..=b'9', ..]))
        }
        other => other.starts_with("text/") || PREFIXES.iter().any(|prefix| other.starts_with(prefix)),
    }
}
