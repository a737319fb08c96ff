//! The probes that prove a clamd fit: small files, built in memory, whose right answer is known.

mod archives;
mod documents;

use std::hint::black_box;

use archives::Member;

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

/// Must be reported as `Lazaretto.LimitBesideAlert`, or an alert that does not count could hide one that does.
pub fn a_limit_beside_an_alert() -> Vec<u8> {
    archives::zip(&[Member::deflated(&like_zstd()), Member::deflated(&nested_too_deep())])
}

const HARMLESS: &[u8] = b"A harmless line of text, sent to see how clamd answers.\n";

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
    found("EICAR in a ZIP", "set `ScanArchive yes` in clamd.conf", || zipped(&eicar())),
    found("EICAR in a tar.gz", "set `ScanArchive yes` in clamd.conf", || archives::tar_gz(&eicar())),
    found("EICAR in a PDF", "set `ScanPDF yes` in clamd.conf", || documents::pdf(&eicar())),
    found("EICAR in a mail", "set `ScanMail yes` in clamd.conf", || documents::mail(&eicar())),
    found("EICAR in a web page", "set `ScanHTML yes` and `ScanMail yes` in clamd.conf", || documents::html(&eicar())),
    found("EICAR in an old Office file", "set `ScanOLE2 yes` in clamd.conf", || documents::ole2(&eicar())),
    found("EICAR in Word XML", "set `ScanXMLDOCS yes` in clamd.conf", || documents::word_xml(&eicar())),
    found("EICAR in OneNote", "set `ScanOneNote yes` in clamd.conf", || documents::one_note(&eicar())),
    found("EICAR in Flash", "set `ScanSWF yes` in clamd.conf", || documents::flash(&zipped(&eicar()))),
    found("EICAR in a Hangul document", "set `ScanHWP3 yes` in clamd.conf", || documents::hangul(&eicar())),
    found("a Windows program", "set `ScanPE yes` in clamd.conf, and load lazaretto.ldb", documents::windows_program),
    found("a PDF with a password", "set `AlertEncrypted yes` in clamd.conf", documents::pdf_with_password),
    found("an archive nested too deep", "set `AlertExceedsMax yes` in clamd.conf", nested_too_deep),
    found("an encrypted archive", "set `AlertEncrypted yes` in clamd.conf", || {
        archives::zip(&[Member { flags: 1, ..Member::stored(HARMLESS) }])
    }),
    Sample {
        costly: true,
        ..found(
            "a member that inflates past the limit",
            "set `MaxFileSize` equal to `MaxScanSize`, and `AlertExceedsMax yes`, in clamd.conf",
            || archives::zip(&[Member::past_any_limit()]),
        )
    },
    found("a zstd file", "put lazaretto.ldb in clamd's DatabaseDirectory", like_zstd),
    found("a type that clamd ignores", "set `GenerateMetadataJson yes` in clamd.conf", || [b"ID3", HARMLESS].concat()),
];

fn nested_too_deep() -> Vec<u8> {
    (0..40).fold(HARMLESS.to_vec(), |inner, _| archives::zip(&[Member::stored(&inner)]))
}

fn like_zstd() -> Vec<u8> {
    [b"\x28\xb5\x2f\xfd", HARMLESS].concat()
}

fn from_hex(digits: &str) -> Vec<u8> {
    hex::decode(digits).expect("a constant of hex digits")
}

fn zipped(content: &[u8]) -> Vec<u8> {
    archives::zip(&[Member::deflated(content)])
}
