//! The ways in which a PDF can pack an attachment.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use lazaretto_clamd::samples::eicar;

use super::{Case, Expect, case, documents};

const PREDICTOR: &str = "/Filter /FlateDecode /DecodeParms << /Predictor 12 /Columns 68 >>";

pub fn cases() -> Vec<Case> {
    let packed = zlib(&eicar());
    let predicted = zlib(&[&[0], &eicar()[..]].concat());
    let run_length = [&[67], &eicar()[..], &[128]].concat();
    let hex = format!("{}>", hex::encode(&packed)).into_bytes();
    let octets = "/Subtype /application#2Foctet-stream /Filter /FlateDecode";
    let ways = [
        ("flate", "/Filter /FlateDecode", &packed, Expect::Infected),
        ("chain", "/Filter [/ASCIIHexDecode /FlateDecode]", &hex, Expect::Infected),
        // These refer to objects that the table of objects lacks.
        ("indirect-filter", "/Filter 6 0 R", &packed, Expect::Unsupported),
        ("indirect-in-chain", "/Filter [/ASCIIHexDecode 6 0 R]", &hex, Expect::Unsupported),
        ("indirect-parameters", "/Filter /FlateDecode /DecodeParms 7 0 R", &predicted, Expect::Unsupported),
        ("predictor", PREDICTOR, &predicted, Expect::Infected),
        ("escaped-predictor", &PREDICTOR.replace("Pre", "Pr#65"), &predicted, Expect::Infected),
        ("run-length", "/Filter /RunLengthDecode", &run_length, Expect::Infected),
        ("crypt-first", "/Filter [/Crypt /FlateDecode]", &packed, Expect::Infected),
        ("unknown-filter", "/Filter /BrotliDecode", &hex, Expect::Unsupported),
        ("called-an-image", "/Subtype /Image /Filter /FlateDecode", &packed, Expect::Infected),
        ("brackets-in-string", "/Note (>>) /Filter [/ASCIIHexDecode /FlateDecode]", &hex, Expect::Infected),
        ("octet-stream", octets, &packed, Expect::Infected),
    ];
    let mut cases = Vec::new();
    for (name, keys, data, expect) in ways {
        cases.push(case(format!("{name}.pdf"), pdf(&format!("/Type /EmbeddedFile {keys}\n"), data), expect));
        cases.push(case(format!("untyped-{name}.pdf"), pdf(&format!("{keys}\n"), data), expect));
    }
    let picture = format!("/Subtype /Image /Width 68 /Height 1 {PREDICTOR}");
    cases.extend([
        case("predictor-in-picture.pdf", pdf(&picture, &zlib(&[0; 69])), Expect::Clean),
        case("octet-stream-on-one-line.pdf", pdf(octets, &zlib(b"A harmless attachment.")), Expect::Clean),
        case("eicar-octet-stream-on-one-line.pdf", pdf(octets, &packed), Expect::Infected),
    ]);
    cases
}

fn pdf(keys: &str, data: &[u8]) -> Vec<u8> {
    let file = "4 0 obj\n<< /Type /Filespec /F (a) /EF << /F 5 0 R >> >>\nendobj\n";
    let start = format!("{file}5 0 obj\n<< /Length {} {keys}>>stream\n", data.len());
    let referred = "6 0 obj\n/FlateDecode\nendobj\n7 0 obj\n<< /Predictor 12 /Columns 68 >>\nendobj\n";
    [&documents::pdf(), start.as_bytes(), data, b"\nendstream\nendobj\n", referred.as_bytes(), b"%%EOF\n"].concat()
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
