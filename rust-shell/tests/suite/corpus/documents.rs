//! Small documents and pictures, with and without passwords.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;

use super::workshop::{noise, zipped};
use super::{Case, Expect, case};

pub fn ordinary() -> Vec<Case> {
    let rows: String = (0..500).map(|row| format!("{row},Applicant {row},2026-01-31\n")).collect();
    let pages = (0..200).map(|page| (format!("{page}.txt"), format!("This is page {page}.").into_bytes()));
    let mail = "From: a@example.org\r\nTo: b@example.org\r\nSubject: Payslip\r\n\r\nIt follows by post.\r\n";
    [
        ("page.pdf", pdf()),
        ("picture.png", png()),
        ("table.csv", rows.into_bytes()),
        ("message.eml", mail.into()),
        ("letter.docx", office_open_xml("word/document.xml")),
        ("budget.xlsx", office_open_xml("xl/workbook.xml")),
        ("slides.pptx", office_open_xml("ppt/presentation.xml")),
        ("letter.odt", open_document("")),
        ("letter.doc", compound_file("WordDocument", &word_header(0x12))),
        ("pages.zip", zipped(pages)),
        ("scans.zip", zipped([("a.pdf", pdf()), ("b.png", png())])),
    ]
    .map(|(name, bytes)| case(name, bytes, Expect::Clean))
    .into()
}

/// These hold only the marks by which Office itself knows to ask for a password.
pub fn with_passwords() -> Vec<Case> {
    let (workbook_start, file_pass) = (b"\x09\x08\x10\0\0\x06\x05\0", b"\x2f\0\x36\0");
    [
        ("password.docx", compound_file("EncryptedPackage", b"")),
        ("password.doc", compound_file("WordDocument", &word_header(0x13))),
        ("password.xls", compound_file("Workbook", &[&workbook_start[..], &[0; 12], file_pass].concat())),
        ("password.ppt", compound_file("Current User", b"\0\0\xf6\x0f\0\0\0\0\x14\0\0\0\xdf\xc4\xd1\xf3")),
        ("password.odt", open_document("<manifest:encryption-data/>")),
    ]
    .map(|(name, bytes)| case(name, bytes, Expect::Encrypted))
    .into()
}

pub fn pdf() -> Vec<u8> {
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources << >> >>",
    ];
    let mut body = String::from("%PDF-1.7\n");
    let mut table = String::from("xref\n0 4\n0000000000 65535 f \n");
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", body.len());
        body += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{body}{table}trailer\n<< /Size 4 /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", body.len()).into_bytes()
}

fn png() -> Vec<u8> {
    const SIDE: usize = 200;
    let chunk = |kind: &[u8], data: &[u8]| {
        let crc = crc32fast::hash(&[kind, data].concat());
        [&(data.len() as u32).to_be_bytes(), kind, data, &crc.to_be_bytes()].concat()
    };
    let mut rows = ZlibEncoder::new(Vec::new(), Compression::default());
    for row in noise(SIDE * SIDE).chunks(SIDE) {
        rows.write_all(&[&[0], row].concat()).unwrap();
    }
    let grey_header = [&(SIDE as u32).to_be_bytes().repeat(2)[..], &[8, 0, 0, 0, 0]].concat();
    let chunks = [chunk(b"IHDR", &grey_header), chunk(b"IDAT", &rows.finish().unwrap()), chunk(b"IEND", &[])];
    [&b"\x89PNG\r\n\x1a\n"[..], &chunks.concat()].concat()
}

fn office_open_xml(main_part: &str) -> Vec<u8> {
    let xml = |root: &str| format!("<?xml version=\"1.0\"?><{root}/>").into_bytes();
    zipped([("[Content_Types].xml", xml("Types")), (main_part, xml("document")), ("media/image1.png", png())])
}

fn open_document(entry: &str) -> Vec<u8> {
    let manifest = format!("<?xml version=\"1.0\"?>\n<manifest:manifest>{entry}</manifest:manifest>");
    zipped([("mimetype", "application/vnd.oasis.opendocument.text".into()), ("META-INF/manifest.xml", manifest.into())])
}

/// The lowest bit of `flags` means encrypted.
fn word_header(flags: u8) -> [u8; 14] {
    [0xec, 0xa5, 0xc1, 0, 0, 0, 0x09, 0x04, 0, 0, 0xf0, flags, 0xbf, 0]
}

fn compound_file(stream: &str, start: &[u8]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create_with_version(cfb::Version::V3, std::io::Cursor::new(Vec::new())).unwrap();
    file.create_stream(stream).unwrap().write_all(&[start, &[0; 512]].concat()).unwrap();
    file.into_inner().into_inner()
}
