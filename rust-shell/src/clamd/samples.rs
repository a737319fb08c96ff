//! The probes that prove a clamd fit: small files, built in memory, whose right answer is known.

mod archives;
mod documents;

use std::hint::black_box;

use archives::Member;
use documents::pdf_stream;

/// What a fit clamd says about a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Found,
    Ok,
}

pub struct Sample {
    pub name: &'static str,
    /// What to change when clamd answers wrongly.
    pub fix: &'static str,
    /// Takes more than about 20 ms to build and scan.
    pub costly: bool,
    pub must_be: Answer,
    pub build: fn() -> Vec<u8>,
}

/// The EICAR test file, kept in reversed parts so that scanners do not flag our source or binary.
pub fn eicar() -> Vec<u8> {
    let parts: [&[u8]; 3] = [b"$}7)CC7)^P(45XZP\\4[PA@%P!O5X", b"-SURIVITNA-DRADNATS-RACIE", b"*H+H$!ELIF-TSET"];
    black_box(parts).iter().flat_map(|part| part.iter().rev().copied()).collect()
}

/// Must be reported as malware, not as encrypted, or a supervisor could release it. The fix is
/// `HeuristicScanPrecedence no`. It is not among [`SAMPLES`] because only the name in the reply tells.
pub fn eicar_after_an_encrypted_member() -> Vec<u8> {
    archives::zip(&[Member { flags: 1, ..Member::stored(HARMLESS) }, Member::deflated(&eicar())])
}

const HARMLESS: &[u8] = b"A harmless line of text, sent to see how clamd answers.\n";

const SIGNATURES: &str = "put lazaretto.ldb and lazaretto.cdb in clamd's DatabaseDirectory";
const SCAN_RECORD: &str = "set `GenerateMetadataJson yes` in clamd.conf, and load lazaretto.ldb";

const fn found(name: &'static str, fix: &'static str, build: fn() -> Vec<u8>) -> Sample {
    Sample { name, fix, costly: false, must_be: Answer::Found, build }
}

pub const SAMPLES: &[Sample] = &[
    found("the EICAR test file", "load virus definitions: run freshclam", eicar),
    Sample {
        name: "a harmless archive",
        fix: "remove the signature that flags harmless files from clamd's DatabaseDirectory",
        costly: false,
        must_be: Answer::Ok,
        build: || zipped(HARMLESS),
    },
    found("EICAR in an archive", "set `ScanArchive yes` in clamd.conf", || zipped(&eicar())),
    found("EICAR in a PDF", "set `ScanPDF yes` in clamd.conf", || pdf_stream("", &eicar())),
    found("EICAR in a mail", "set `ScanMail yes` in clamd.conf", || documents::mail(&eicar())),
    found("EICAR in a web page", "set `ScanHTML yes` and `ScanMail yes` in clamd.conf", || documents::html(&eicar())),
    found("EICAR in an old Office file", "set `ScanOLE2 yes` in clamd.conf", || documents::ole2(&eicar())),
    found("EICAR in Word XML", "set `ScanXMLDOCS yes` in clamd.conf", || documents::word_xml(&eicar())),
    found("EICAR in OneNote", "set `ScanOneNote yes` in clamd.conf", || documents::one_note(&eicar())),
    found("EICAR in Flash", "set `ScanSWF yes` in clamd.conf", || documents::flash(&zipped(&eicar()))),
    found(
        "a Hangul document",
        "set `ScanHWP3 yes` in clamd.conf, and load lazaretto.ldb",
        documents::hangul_with_password,
    ),
    found("a Windows program", "set `ScanPE yes` in clamd.conf, and load lazaretto.ldb", documents::windows_program),
    found("a PDF with a password", "set `AlertEncrypted yes` in clamd.conf", documents::pdf_with_password),
    found("an archive nested too deep", "set `AlertExceedsMax yes` in clamd.conf", || {
        (0..40).fold(eicar(), |inner, _| archives::zip(&[Member::stored(&inner)]))
    }),
    found("an encrypted archive", "set `AlertEncrypted yes` in clamd.conf", || {
        // After a plain member, because our own signature would flag a 7z that yields nothing.
        archives::seven_zip(&[archives::COPY, archives::AES], HARMLESS)
    }),
    Sample {
        costly: true,
        ..found(
            "a member that inflates past the limit",
            "set `MaxFileSize` equal to `MaxScanSize`, and `AlertExceedsMax yes`, in clamd.conf",
            || archives::zip(&[Member::past_any_limit()]),
        )
    },
    found("a RAR archive", "put lazaretto-rar.ldb in clamd's DatabaseDirectory", || archives::rar(&eicar())),
    found("a file of a type that clamd ignores", SCAN_RECORD, || [b"ID3", &zipped(&eicar())[..]].concat()),
    found("an archive that yields nothing", SCAN_RECORD, || starting_with(b"\xfd7zXZ\0")),
    found("a 7z with an unknown codec", SCAN_RECORD, || archives::seven_zip(&[archives::UNKNOWN_CODEC], HARMLESS)),
    found("a 7z with an unknown codec in a later member", SIGNATURES, || {
        archives::seven_zip(&[archives::COPY, archives::UNKNOWN_CODEC], HARMLESS)
    }),
    found("a ZIP member packed with LZMA", SIGNATURES, || {
        archives::zip(&[Member::stored(HARMLESS), Member { method: 14, ..Member::stored(HARMLESS) }])
    }),
    found("a ZIP64 member", SIGNATURES, || archives::zip(&[Member { zip64: true, ..Member::deflated(&eicar()) }])),
    found("a ZIP without its directory", SIGNATURES, || {
        let archive = zipped(&eicar());
        archive[..archive.len() - archives::ZIP_END_LEN].to_vec()
    }),
    found("a ZIP behind a prefix", SIGNATURES, || [HARMLESS, &zipped(HARMLESS)].concat()),
    found("two ZIPs joined", SIGNATURES, || [zipped(HARMLESS), zipped(&eicar())].concat()),
    found("a PDF attachment that stays packed", SIGNATURES, || {
        pdf_stream("/Params << /CheckSum <00> >> /Filter /FlateDecode", HARMLESS)
    }),
    found("a PDF attachment with a predictor", SIGNATURES, || {
        pdf_stream("/EF null /Filter /FlateDecode /DecodeParms << /Predictor 12 >>", HARMLESS)
    }),
    found("a tar that starts like a picture", SIGNATURES, || [&b"GIF"[..], &[0; 254], b"ustar", &[0; 250]].concat()),
    found("a second bzip2 stream", SIGNATURES, || from_hex(BZIP2).repeat(2)),
    found("a second xz stream", SIGNATURES, || from_hex(XZ).repeat(2)),
    found("a zstd file in an archive", SIGNATURES, || zipped(&starting_with(b"\x28\xb5\x2f\xfd"))),
    found("an lz4 file", SIGNATURES, || starting_with(b"\x04\x22\x4d\x18")),
    found("an lzma file", SIGNATURES, || starting_with(b"\x5d\0\0\x80\0\xff\xff\xff\xff\xff\xff\xff\xff\0")),
    found("a Debian package", SIGNATURES, || starting_with(b"!<arch>\n")),
    found("a disk image", SIGNATURES, || starting_with(b"vhdxfile")),
    found("an Office file with a password", SIGNATURES, || {
        let stream_name = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes);
        starting_with(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1").into_iter().chain(stream_name).collect()
    }),
    found("a file encrypted as a whole", SIGNATURES, || starting_with(b"age-encryption.org/v1\n")),
];

// Each is the line "harmless", compressed.
const BZIP2: &str = "425a6839314159265359a36246e9000001c1800010224618002000310c08200f28ef6083e2ee48a70a12146c48dd20";
const XZ: &str = "fd377a585a000000ff12d941020021010c0000008f98419c0100086861726d6c6573730a000000000001190997a45ac206729e7a010000000000595a";

fn from_hex(digits: &str) -> Vec<u8> {
    hex::decode(digits).expect("a constant of hex digits")
}

fn zipped(content: &[u8]) -> Vec<u8> {
    archives::zip(&[Member::deflated(content)])
}

fn starting_with(magic: &[u8]) -> Vec<u8> {
    [magic, HARMLESS, HARMLESS].concat()
}
