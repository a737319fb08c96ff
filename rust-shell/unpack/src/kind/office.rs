//! The kinds of Office file that their containers' magic numbers do not tell apart.

use std::io::{self, Read};

use flate2::read::DeflateDecoder;
use memchr::memmem;

use super::text::{contains, occurs};
use crate::found::Input;

/// By the streams, as libraries and Outlook leave the class id of the root zero or unlisted.
pub fn of_compound_file(input: &mut dyn Input) -> Option<&'static str> {
    const STREAMS: [(&str, &str); 7] = [
        ("WordDocument", "application/msword"),
        ("Workbook", "application/vnd.ms-excel"),
        ("Book", "application/vnd.ms-excel"),
        ("PowerPoint Document", "application/vnd.ms-powerpoint"),
        ("VisioDocument", "application/vnd.visio"),
        ("__properties_version1.0", "application/vnd.ms-outlook"),
        ("\x05HwpSummaryInformation", "application/x-hwp"),
    ];
    input.rewind().ok()?;
    let file = cfb::CompoundFile::open(input).ok()?;
    STREAMS.iter().find(|(stream, _)| file.is_stream(stream)).map(|(_, media_type)| *media_type)
}

/// The detector allocates whatever size a ZIP's directory claims for a stored `mimetype` member, up to 4 GiB.
pub fn claims_huge_mimetype(input: &mut dyn Input) -> io::Result<bool> {
    occurs(input, |window| {
        // The packed size, the size and the length of the name stand 26 bytes before the name.
        let mut entries = memmem::find_iter(window, b"mimetype").filter_map(|at| window.get(at.checked_sub(26)?..at));
        entries.any(|entry| entry[..4] == entry[4..8] && entry[2..4] != [0, 0] && entry[8..10] == [8, 0])
    })
}

/// By the content type of the main part. A ZIP that only has a folder named like Office's is a ZIP.
pub fn of_package(input: &mut dyn Input) -> Option<&'static str> {
    const MAIN_PARTS: [(&str, &str); 14] = [
        ("ms-word.document.macroenabled.main", "application/vnd.ms-word.document.macroenabled.12"),
        ("ms-word.template.macroenabledtemplate.main", "application/vnd.ms-word.template.macroenabled.12"),
        ("ms-excel.sheet.macroenabled.main", "application/vnd.ms-excel.sheet.macroenabled.12"),
        ("ms-excel.template.macroenabled.main", "application/vnd.ms-excel.template.macroenabled.12"),
        ("ms-excel.addin.macroenabled.main", "application/vnd.ms-excel.addin.macroenabled.12"),
        ("ms-excel.sheet.binary.macroenabled.main", "application/vnd.ms-excel.sheet.binary.macroenabled.12"),
        ("ms-powerpoint.presentation.macroenabled.main", "application/vnd.ms-powerpoint.presentation.macroenabled.12"),
        ("ms-powerpoint.slideshow.macroenabled.main", "application/vnd.ms-powerpoint.slideshow.macroenabled.12"),
        ("ms-powerpoint.template.macroenabled.main", "application/vnd.ms-powerpoint.template.macroenabled.12"),
        ("ms-powerpoint.addin.macroenabled.main", "application/vnd.ms-powerpoint.addin.macroenabled.12"),
        ("wordprocessingml.template.main", "application/vnd.openxmlformats-officedocument.wordprocessingml.template"),
        ("spreadsheetml.template.main", "application/vnd.openxmlformats-officedocument.spreadsheetml.template"),
        ("presentationml.template.main", "application/vnd.openxmlformats-officedocument.presentationml.template"),
        ("presentationml.slideshow.main", "application/vnd.openxmlformats-officedocument.presentationml.slideshow"),
    ];
    let mut package = zip::ZipArchive::new(input).ok()?;
    let Some(index) = ["[Content_Types].xml", "[content_types].xml"].iter().find_map(|n| package.index_for_name(n))
    else {
        let main = ["word/document.xml", "xl/workbook.xml", "ppt/presentation.xml"];
        return main.iter().all(|name| package.index_for_name(name).is_none()).then_some("application/zip");
    };
    let mut types = Vec::new();
    let member = package.by_index_raw(index).ok()?;
    let content: Box<dyn Read> = match member.compression() {
        zip::CompressionMethod::Stored => Box::new(member),
        _ => Box::new(DeflateDecoder::new(member)),
    };
    content.take(1 << 20).read_to_end(&mut types).ok()?;
    types.make_ascii_lowercase();
    MAIN_PARTS.iter().find(|(main, _)| contains(&types, main.as_bytes())).map(|(_, media_type)| *media_type)
}
