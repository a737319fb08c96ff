use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::*;
use crate::found::Trait;

const DOCX: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";

fn detect(file: impl AsRef<[u8]>) -> String {
    let file = file.as_ref();
    media_type(&mut Cursor::new(file), &file[..file.len().min(text::HEAD)])
}

fn admits(listed: &str, media_type: &str) -> bool {
    names(media_type).iter().any(|name| name == listed)
}

fn zipped<'a>(members: impl IntoIterator<Item = (String, &'a str)>) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(name, stored).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn text_has_one_type_in_any_encoding() {
    let long_json = format!("[{}1]", "{\"a\": 1},".repeat(20_000));
    for (text, media_type) in [
        ("Dear Zoë,\n\nthank you, as ever, for the papers.\nYours, Ana\n", "text/plain"),
        ("MZ is the code of Mozambique.\n", "text/plain"),
        ("[section]\nkey = value\n", "text/plain"),
        ("code,name\r\nES,Spain\r\nPT,Portugal\r\n", "text/csv"),
        ("MZ,Mozambique,Maputo\nPT,Portugal,Lisbon\n", "text/csv"),
        ("ID3,name,town\n1,Ana,Porto\n", "text/csv"),
        ("Claims of May\n\nname;sum\nZoë;1,50\nAna;2\nRui;3\n", "text/csv"),
        ("name,note\nAna,\"one, two\nthree\"\nRui,x\n", "text/csv"),
        ("name\ttown\nAna\tPorto\n", "text/tab-separated-values"),
        (" {\"claim\": 17, \"lines\": [1, 2]}\n", "application/json"),
        ("[NaN, -Infinity]", "application/json"),
        ("From: a@example.org\rSubject: Papers\r\rHello", "message/rfc822"),
        (&long_json, "application/json"),
        ("{\"a\": 1}\n{\"a\": 2}\n", "application/x-ndjson"),
        ("From: a@example.org\nSubject: Papers\n\n<html>Hello", "message/rfc822"),
        ("From a Mon Jun  1\nReceived: by b\n\nHello", "application/mbox"),
        ("<?xml version='1.0'?><claim/>", "text/xml"),
    ] {
        let utf16 = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        let windows = encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
        for saved in [text.into(), format!("\u{feff}{text}").into_bytes(), utf16, windows] {
            assert_eq!(detect(saved), media_type, "{text:.60}");
        }
    }
}

#[test]
fn a_stray_control_character_leaves_text_text() {
    assert_eq!(detect(format!("a,b,c\nES,Spain\x1f,Madrid\n{}", "PT,Portugal,Lisbon\n".repeat(20))), "text/csv");
    assert_eq!(detect("code,name\nES,Spain\0\nPT,Portugal\nFR,France\n"), "text/csv");
    assert_eq!(detect(b"\x07\x01\x02\x03 noise"), "application/octet-stream");
}

#[test]
fn markup_is_known_as_a_browser_knows_it() {
    const PAGE: &str = "application/xhtml+xml";
    for (start, media_type) in [
        ("\n<!DOCTYPE html>", "text/html"),
        ("<!-- saved from url -->\n<html><svg>", "text/html"),
        ("\u{feff} <ScRiPt>alert(1)</script>", "text/html"),
        ("<meta charset=utf-8><p>Hello", "text/html"),
        ("\r\n<svg xmlns=''/>", "image/svg+xml"),
        ("<!-- drawn by hand --><svg/>", "image/svg+xml"),
        ("<?xml version='1.0'?><s:svg xmlns:s='http://www.w3.org/2000/svg'/>", "image/svg+xml"),
        ("<?xml version='1.0'?><html/>", PAGE),
        ("<r xmlns:h='http://www.w3.org/1999/xhtml'><h:script>f()</h:script></r>", PAGE),
        ("<r><img xmlns='http://www.w3.org/1999/xhtml' onerror='f()'/></r>", PAGE),
        ("<?xml version='1.0'?><d xmlns:h='http://www.w3.org/1999/xhtml'><office:script/><svg:title/></d>", "text/xml"),
        ("<?xml version='1.0'?><mapping/>", "text/xml"),
        ("<?xml version='1.0'?><rss version='2.0'/>", "application/rss+xml"),
        ("<claim><id>17</id></claim>", "text/xml"),
        ("<alice> hello", "text/plain"),
        ("Write <html> first.", "text/plain"),
    ] {
        assert_eq!(detect(start), media_type, "{start:?}");
    }
}

#[test]
fn formats_are_known_as_programs_write_them() {
    let padded_mp3 = [&b"ID3\x03\0\0\0\0\0\0"[..], &[0; 99], b"\xff\xfb\x90\0"].concat();
    for (file, media_type) in [
        (&b"\xef\xbb\xbf%PDF-1.7\n1 0 obj"[..], "application/pdf"),
        (b"A PDF starts with %PDF-1.7.", "text/plain"),
        (&padded_mp3, "audio/mpeg"),
        (b"\0\0\0\x14ftypdash\0\0\0\0iso6\0\0\x10\0moov\0\0", "video/mp4"),
        (b"\x30\x80\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02\xa0\x80", "application/pkcs7-mime"),
        (b"\x78\x9f\x3e\x22\x01\0", "application/vnd.ms-tnef"),
        (b"{\\rtf1 Hello}", "application/rtf"),
        (b"", "application/x-empty"),
    ] {
        assert_eq!(detect(file), media_type);
    }
}

#[test]
fn a_compound_file_is_known_by_its_streams() {
    for (stream, media_type) in [
        ("Workbook", "application/vnd.ms-excel"),
        ("WordDocument", "application/msword"),
        ("__properties_version1.0", "application/vnd.ms-outlook"),
        ("Other", "application/x-cfb"),
    ] {
        let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
        file.create_stream(stream).unwrap();
        assert_eq!(detect(file.into_inner().into_inner()), media_type);
    }
}

#[test]
fn a_package_is_known_by_its_main_part() {
    let package = |types| zipped([("[Content_Types].xml".into(), types), ("word/document.xml".into(), "")]);
    assert_eq!(detect(package("wordprocessingml.document.main+xml")), DOCX);
    let with_macros = detect(package("application/vnd.ms-word.document.macroEnabled.main+xml"));
    assert_eq!(with_macros, "application/vnd.ms-word.document.macroenabled.12");
    assert_eq!(detect(zipped([("word/list.txt".into(), "")])), "application/zip");
}

#[test]
fn a_huge_mimetype_member_is_not_read() {
    const ODT: &str = "application/vnd.oasis.opendocument.text";
    assert_eq!(detect(zipped([("mimetype".into(), ODT)])), ODT);
    let padded = format!("{ODT}{}", " ".repeat(70_000));
    assert_eq!(detect(zipped([("mimetype".into(), padded.as_str())])), "application/zip");
}

#[test]
fn many_members_or_a_lost_directory_do_not_hide_a_zip() {
    let name = |number| if number == 1020 { "word/document.xml".into() } else { format!("media/{number}") };
    let archive = zipped((0..3000).map(|number| (name(number), "")));
    assert_eq!(detect(&archive), DOCX);
    assert_eq!(detect(&archive[..5000]), "application/zip");
}

#[test]
fn a_list_admits_aliases_and_narrower_types() {
    for (listed, media_type) in [
        ("application/xml", "text/xml"),
        ("application/xml", "application/rss+xml"),
        ("audio/wav", "audio/vnd.wave"),
        ("audio/mp4", "audio/x-m4a"),
        ("audio/ogg", "audio/opus"),
        ("image/jpg", "image/jpeg"),
        ("image/png", "image/apng"),
        ("application/x-zip-compressed", "application/zip"),
        ("application/x-msdownload", "application/vnd.microsoft.portable-executable"),
        ("text/html", "application/xhtml+xml"),
        ("text/csv", "text/tab-separated-values"),
        ("text/plain", "text/csv"),
        ("text/plain", "application/x-ndjson"),
        ("text/plain", "application/mbox"),
        ("text/plain", "text/xml"),
    ] {
        assert!(admits(listed, media_type), "{listed} refuses {media_type}");
    }
    assert_eq!(names("model/unheard"), ["model/unheard"]);
}

#[test]
fn a_list_admits_nothing_that_its_author_did_not_mean() {
    let running = ["text/html", "image/svg+xml", "application/xhtml+xml", "application/xslt+xml", "text/x-shellscript"];
    let pairs = ["text/plain", "application/xml"].into_iter().flat_map(|listed| running.map(|other| (listed, other)));
    for (listed, media_type) in pairs.chain([
        ("text/plain", "application/rtf"),
        ("text/plain", "text/x-python"),
        ("text/csv", "text/plain"),
        ("application/zip", DOCX),
        ("application/zip", "application/java-archive"),
        ("application/octet-stream", "image/png"),
        ("video/quicktime", "image/heic"),
        (DOCX, "application/vnd.ms-word.document.macroenabled.12"),
    ]) {
        assert!(!admits(listed, media_type), "{listed} admits {media_type}");
    }
}

#[test]
fn traits_come_from_the_type_the_name_or_the_start() {
    let elf = [&b"\x7fELF\x02\x01\x01"[..], &[0; 57]].concat();
    for (name, file, expected) in [
        ("photo.jpg", &elf[..], &[Trait::Executable][..]),
        ("run", b"#!/usr/bin/env node\n", &[Trait::Executable]),
        ("a.zip/Invoice.VBS. ", b"MsgBox 1", &[Trait::Executable]),
        ("a.zip/b.xlsm/xl/macrosheets/sheet1.xml", b"<a/>", &[Trait::Macros]),
        ("word/vbaProject.bin", b"\0", &[Trait::Macros]),
        ("Basic/Standard/a.xml", b"<?xml version='1.0'?><script:module/>", &[Trait::Macros]),
        ("countries.csv", b"MZ,Mozambique,Maputo\n", &[]),
        ("example.com", b"From: a\nTo: b\n\n", &[]),
    ] {
        assert_eq!(traits(&detect(file), name, file), expected, "{name}");
    }
}
