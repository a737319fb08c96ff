//! Detects a stream's type from its two ends: magic numbers stand at the start, and a ZIP's directory at the end.

use std::io::{self, Read, Seek, SeekFrom};

use bytes::Bytes;
use file_format::FileFormat;

use crate::store::BLOCK;

/// The first block and the last two. What lies between them reads as zeros.
#[derive(Default)]
pub struct Ends {
    kept: Vec<(u64, Bytes)>,
    size: u64,
    position: u64,
}

impl Ends {
    pub fn add(&mut self, block: Bytes) {
        if self.kept.len() == 3 {
            self.kept.remove(1);
        }
        let start = self.size;
        self.size += block.len() as u64;
        self.kept.push((start, block));
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn media_type(mut self) -> String {
        let format = FileFormat::from_reader(&mut self).unwrap_or_default();
        let head = self.kept.first().map(|(_, head)| head);
        match format {
            // A ZIP whose directory is damaged is still one, to a deny list and to other programs.
            FileFormat::ArbitraryBinaryData if head.is_some_and(|head| head.starts_with(b"PK\x03\x04")) => {
                FileFormat::Zip
            }
            FileFormat::ArbitraryBinaryData | FileFormat::PlainText => head
                .and_then(|head| markup(head).or_else(|| text(head).then_some(FileFormat::PlainText)))
                .unwrap_or(format),
            _ => format,
        }
        .media_type()
        .to_owned()
    }
}

/// The WHATWG MIME Sniffing rule, as the detector knows markup only from byte 0 and by few tags.
/// We also skip a byte order mark, and tell SVG apart.
fn markup(head: &[u8]) -> Option<FileFormat> {
    const HTML: &str = "!doctype html,html,head,script,iframe,h1,div,font,table,a,style,title,b,body,br,p";
    let start = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).trim_ascii_start().strip_prefix(b"<")?;
    let start = String::from_utf8_lossy(&start[..start.len().min(4096)]).to_ascii_lowercase();
    let opens = |tag| start.strip_prefix(tag).is_some_and(|rest| rest.starts_with(['>', ' ', '\t', '\r', '\n']));
    let (xml, comment) = (start.starts_with("?xml"), start.starts_with("!--"));
    if opens("svg") || opens("!doctype svg") || ((xml || comment) && start.contains("<svg") && !start.contains("<html"))
    {
        Some(FileFormat::ScalableVectorGraphics)
    } else if xml {
        Some(FileFormat::ExtensibleMarkupLanguage)
    } else {
        (comment || HTML.split(',').any(opens)).then_some(FileFormat::HypertextMarkupLanguage)
    }
}

/// The detector knows only UTF-8 as text, while spreadsheets also save UTF-16 and Windows code pages.
fn text(head: &[u8]) -> bool {
    let binary = |byte: &u8| matches!(byte, 0..=8 | 0x0e..=0x19 | 0x1c..=0x1f);
    head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff") || !head.iter().take(4096).any(binary)
}

impl Read for Ends {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A length field in the file could otherwise make the detector read, and hold, gigabytes of the gap.
        if buffer.len() as u64 > BLOCK {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let offset = self.position % BLOCK;
        let count = (buffer.len() as u64).min(BLOCK - offset).min(self.size.saturating_sub(self.position)) as usize;
        let block = self.kept.iter().find(|(start, _)| *start == self.position - offset);
        match block.and_then(|(_, block)| block.get(offset as usize..offset as usize + count)) {
            Some(bytes) => buffer[..count].copy_from_slice(bytes),
            None => buffer[..count].fill(0),
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Ends {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(delta) => self.size.checked_add_signed(delta),
            SeekFrom::Current(delta) => self.position.checked_add_signed(delta),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use super::*;

    fn detect(bytes: &[u8]) -> String {
        let mut ends = Ends::default();
        bytes.chunks(BLOCK as usize).for_each(|block| ends.add(Bytes::copy_from_slice(block)));
        ends.media_type()
    }

    #[test]
    fn many_members_or_a_lost_directory_do_not_hide_a_zip() {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for number in 0..3000 {
            let name = if number == 1020 { "word/document.xml".into() } else { format!("media/{number}") };
            archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        }
        let archive = archive.finish().unwrap().into_inner();
        assert!(detect(&archive).ends_with("wordprocessingml.document"));
        assert_eq!(detect(&archive[..5000]), "application/zip");
    }

    #[test]
    fn a_large_office_file_is_known_by_its_directory() {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        for (name, size) in [("docProps/thumbnail.jpeg", 5 << 20), ("word/document.xml", 10)] {
            archive.start_file(name, stored).unwrap();
            archive.write_all(&vec![7; size]).unwrap();
        }
        assert!(detect(archive.finish().unwrap().get_ref()).ends_with("wordprocessingml.document"));
    }

    #[test]
    fn markup_is_known_as_a_browser_knows_it() {
        for (start, media_type) in [
            ("\n<!DOCTYPE html>", "text/html"),
            ("<!-- saved from url -->\n<html><svg>", "text/html"),
            ("\u{feff} <ScRiPt>alert(1)</script>", "text/html"),
            ("\r\n<svg xmlns=''/>", "image/svg+xml"),
            ("<!-- drawn by hand --><svg/>", "image/svg+xml"),
            (" <?xml version='1.0'?><a/>", "text/xml"),
            ("<alice> hello", "text/plain"),
            ("Write <html> first.", "text/plain"),
        ] {
            assert_eq!(detect(start.as_bytes()), media_type, "{start:?}");
        }
    }

    #[test]
    fn text_is_text_in_any_encoding() {
        for saved in [&b"name;town\r\nZo\xc3\xab\r\n"[..], b"\xef\xbb\xbfname\n", b"name\nZo\xeb\n", b"\xff\xfen\0a\0"]
        {
            assert_eq!(detect(saved), "text/plain", "{saved:?}");
        }
        assert_eq!(detect(b"\x07\x01\x02\x03 noise"), "application/octet-stream");
    }
}
