//! Writes just enough of each document format for clamd to pick its parser.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;

pub fn pdf(content: &[u8]) -> Vec<u8> {
    let start = format!("%PDF-1.7\n1 0 obj\n<< /Length {} >>\nstream\n", content.len());
    [start.as_bytes(), content, b"endstream\nendobj\n%%EOF\n"].concat()
}

/// The empty password does not give these hashes.
pub fn pdf_with_password() -> Vec<u8> {
    let hash = "ab".repeat(32);
    let lock = format!("1 0 obj\n<< /Filter /Standard /V 1 /R 2 /P -4 /O <{hash}> /U <{hash}> >>\nendobj");
    format!("%PDF-1.7\n{lock}\nxref\ntrailer\n<< /Encrypt 1 0 R /ID [<abab> <abab>] >>\nstartxref\n0\n%%EOF\n").into()
}

pub fn mail(content: &[u8]) -> Vec<u8> {
    let part = "Content-Type: application/octet-stream\nContent-Transfer-Encoding: base64";
    format!("From: a@example.org\nMIME-Version: 1.0\n{part}\n\n{}\n", BASE64_STANDARD.encode(content)).into()
}

pub fn html(content: &[u8]) -> Vec<u8> {
    let link = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(content));
    format!("<html><body><a href=\"{link}\">a</a></body></html>").into()
}

pub fn word_xml(content: &[u8]) -> Vec<u8> {
    let data = format!("<w:binData>{}\n</w:binData>", BASE64_STANDARD.encode(content));
    format!("<?xml version=\"1.0\"?><w:wordDocument xmlns:w=\"w\">{data}</w:wordDocument>").into()
}

/// A header, then a sector each for the allocation table, the directory, the small streams' table and their bytes.
pub fn ole2(content: &[u8]) -> Vec<u8> {
    assert!((65..=128).contains(&content.len()), "the stream takes two small sectors");
    const NONE: i32 = -1;
    const END: i32 = -2;
    const TABLE: i32 = -3;
    laid_out(
        2560,
        &[
            (0, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
            (24, b"\x3e\0\x03\0\xfe\xff\x09\0\x06\0"),
            (44, &words(&[1, 1, 0, 4096, 2, 1, END, 0, 0])),
            (80, &words(&[NONE; 108])),
            (512, &words(&[TABLE, END, END, END])),
            (1024, b"R"),
            (1088, b"\x04\0\x05\x01"),
            (1092, &words(&[NONE, NONE, 1])),
            (1140, &words(&[3, 128])),
            (1152, b"a"),
            (1216, b"\x04\0\x02\x01"),
            (1220, &words(&[NONE; 3])),
            (1268, &words(&[0, content.len() as i32])),
            (1536, &words(&[1, END])),
            (2048, content),
        ],
    )
}

pub fn one_note(content: &[u8]) -> Vec<u8> {
    let section = super::from_hex("e4525c7b8cd8a74daeb15378d02996d3");
    let attachment = super::from_hex("e716e3bd65261145a4c48d4d0b7a9eac");
    [&section[..], &[0; 1024], &attachment, &words(&[content.len() as i32, 0, 0, 0, 0]), content, &[0; 16]].concat()
}

/// The padding makes deflate encode `content`. It would otherwise store it, in plain sight.
pub fn flash(content: &[u8]) -> Vec<u8> {
    let body = [&super::HARMLESS.repeat(4), content].concat();
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    let packed = encoder.write_all(&body).and_then(|()| encoder.finish()).expect("writing to memory");
    [&b"CWS\x0a"[..], &words(&[body.len() as i32 + 8]), &packed].concat()
}

/// No fonts, styles or paragraphs, and `content` as a picture.
pub fn hangul(content: &[u8]) -> Vec<u8> {
    let empty = laid_out(1225, &[(0, b"HWP Document File V3.00 \x1a\x01\x02\x03\x04\x05")]);
    [&empty[..], &words(&[1, 32 + content.len() as i32]), &[0; 32], content, &[0; 8]].concat()
}

/// Headers and no code. lazaretto.ldb looks for this entry point in clamd's record.
pub fn windows_program() -> Vec<u8> {
    const ENTRY_POINT: i32 = 0x4c61_7a61;
    laid_out(
        1024,
        &[
            (0, b"MZ"),
            (60, b"\x40\0\0\0PE\0\0\x4c\x01\x01\0"),
            (84, b"\xe0\0\x02\x01\x0b\x01"),
            (104, &words(&[ENTRY_POINT, 0, 0, 0, 4096, 512])),
            (148, &words(&[512])),
            (180, &words(&[16])),
            (320, &words(&[4096, ENTRY_POINT & !0xfff, 512, 512])),
        ],
    )
}

fn words(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// Zeros, but for each field at its offset.
fn laid_out(len: usize, fields: &[(usize, &[u8])]) -> Vec<u8> {
    let mut bytes = vec![0; len];
    for (offset, field) in fields {
        bytes[*offset..][..field.len()].copy_from_slice(field);
    }
    bytes
}
