//! OLE2 compound files: old Office documents, embedded objects, Outlook messages and much else.

mod embedded;
mod encrypted;
mod flags;

use std::io::{BufReader, Read, Seek};
use std::path::Path;

use cfb::CompoundFile;

use super::Failure;
use crate::found::{Found, Input, Reach, Trait, Unread};

const MAGIC: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

pub(super) fn open(input: &mut dyn Input, head: &[u8], found: &mut dyn Found) -> Result<bool, Failure> {
    // Hangul's format before OLE2, which clamd opens itself.
    if flags::is_encrypted_hangul_3(head) {
        found.unread(None, Unread::Encrypted)?;
        return Ok(true);
    }
    if head.starts_with(b"ActiveMime\0") {
        return embedded::active_mime(input, head, found).map(|()| true);
    }
    if !head.starts_with(MAGIC) {
        return Ok(false);
    }
    input.rewind()?;
    let is_sound = head.get(26) == Some(&3) && CompoundFile::open_strict(&mut *input).is_ok();
    input.rewind()?;
    let mut file = CompoundFile::open(input)?;
    let reach = if is_sound && is_simple(&file) { Reach::Known } else { Reach::Doubtful };
    let streams: Vec<_> = file.walk().filter(|entry| entry.is_stream() && !entry.is_empty()).collect();
    for entry in streams {
        match stream(&mut file, entry.path(), reach, found) {
            Err(Failure::Unreadable) => found.unread(Some(&shown(entry.path())), Unread::UnsupportedContainer)?,
            outcome => outcome?,
        }
    }
    Ok(true)
}

/// Whether this is a document or a presentation with no storage, and so with no macros. clamd scans each stream of
/// those, while it takes other paths for macros and workbooks, and gives up on a deep directory.
fn is_simple<F>(file: &CompoundFile<F>) -> bool {
    const STREAMS: &str = "WordDocument,0Table,1Table,Data,PowerPoint Document,Current User,Pictures,\x01CompObj,\x01Ole,\
                           \x05SummaryInformation,\x05DocumentSummaryInformation";
    file.read_root_storage().all(|entry| entry.is_stream() && STREAMS.split(',').any(|name| name == entry.name()))
}

fn stream<F: Read + Seek>(
    file: &mut CompoundFile<F>,
    path: &Path,
    reach: Reach,
    found: &mut dyn Found,
) -> Result<(), Failure> {
    // Names in a compound file match in any case.
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let mut content = BufReader::new(file.open_stream(path)?);
    let flags = flags::read(&name, &mut content);
    if flags.macros {
        found.mark(Trait::Macros);
    }
    if name == "encryptedpackage" && found.password().is_some() {
        match encrypted::open(file, path, found) {
            Err(Failure::Unreadable) => found.unread(None, Unread::Encrypted)?,
            outcome => outcome?,
        }
    } else if flags.encrypted {
        found.unread(None, Unread::Encrypted)?;
    }
    content.rewind()?;
    match name.as_str() {
        "package" | "contents" => return Ok(found.part(&shown(path), Reach::Doubtful, &mut content)?),
        "__substg1.0_37010102" => {
            return Ok(found.part(&attachment_name(file, path), Reach::Doubtful, &mut content)?);
        }
        _ => found.piece(&shown(path), reach, &mut content)?,
    }
    content.rewind()?;
    match name.as_str() {
        "\x01ole10native" => embedded::packaged_file(&mut content, found),
        "powerpoint document" if !is_encrypted(file, &path.with_file_name("Current User")) => {
            embedded::slide_objects(&mut content, found)
        }
        _ if path.starts_with("/BinData") && flags::is_packed_hangul(&start(file, Path::new("/FileHeader"))) => {
            embedded::hangul_object(&shown(path), &mut content, found)
        }
        _ if name.strip_prefix('_').is_some_and(|number| number.parse::<u32>().is_ok()) => {
            embedded::zlib_object(&mut content, 4, found)
        }
        _ => Ok(()),
    }
}

fn is_encrypted<F: Read + Seek>(file: &mut CompoundFile<F>, current_user: &Path) -> bool {
    flags::read("current user", &mut start(file, current_user).as_slice()).encrypted
}

/// The first bytes of a stream that may be missing or damaged.
fn start<F: Read + Seek>(file: &mut CompoundFile<F>, path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    file.open_stream(path).and_then(|stream| stream.take(1024).read_to_end(&mut bytes)).ok();
    bytes
}

/// Outlook keeps an attachment's long, short and displayed name beside it, in UTF-16 or in a code page.
fn attachment_name<F: Read + Seek>(file: &mut CompoundFile<F>, data: &Path) -> String {
    let encodings = [("001F", encoding_rs::UTF_16LE), ("001E", encoding_rs::WINDOWS_1252)];
    let properties = ["3707", "3704", "3001"].into_iter().flat_map(|id| encodings.map(|encoding| (id, encoding)));
    properties
        .map(|(id, (kind, encoding))| {
            let bytes = start(file, &data.with_file_name(format!("__substg1.0_{id}{kind}")));
            encoding.decode(&bytes).0.trim_end_matches('\0').to_owned()
        })
        .find(|name| !name.is_empty())
        .unwrap_or_else(|| "attachment".into())
}

fn shown(path: &Path) -> String {
    path.to_string_lossy().trim_start_matches('/').replace(char::is_control, "")
}
