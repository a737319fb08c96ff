use super::*;

fn der(tag: u8, value: &[u8]) -> Vec<u8> {
    [&[tag, 0x84], &(value.len() as u32).to_be_bytes()[..], value].concat()
}

fn streamed(tag: u8, value: &[u8]) -> Vec<u8> {
    [&[tag, 0x80], value, &[0, 0]].concat()
}

type Wrap = fn(u8, &[u8]) -> Vec<u8>;

/// `kind` ends an object identifier under 1.2.840.113549.1.
fn typed(wrap: Wrap, kind: &[u8], content: &[u8]) -> Vec<u8> {
    let identifier = [&[6, 7 + kind.len() as u8], &b"\x2a\x86\x48\x86\xf7\x0d\x01"[..], kind].concat();
    wrap(0x30, &[identifier, wrap(0xa0, content)].concat())
}

fn envelope(wrap: Wrap, kind: &[u8], octets: &[u8]) -> Vec<u8> {
    let signers = der(0x31, &der(4, &noise(64)));
    typed(wrap, kind, &wrap(0x30, &[vec![2, 1, 1, 0x31, 0], typed(wrap, &[7, 1], octets), signers].concat()))
}

fn forms(envelope: Vec<u8>) -> [Vec<u8>; 5] {
    let pem = |label, line_break| {
        format!(
            "-----BEGIN {label}-----{line_break}{}{line_break}-----END {label}-----",
            encoded(&envelope, line_break)
        )
    };
    let (one_line, noted) = (pem("CMS", ""), format!("Signed by Ana\r\n{}", pem("PKCS7", "\r\n")));
    [pem("CMS", "\n").into(), one_line.into(), noted.into(), encoded(&envelope, "\n").into(), envelope]
}

pub fn sample() -> Vec<u8> {
    envelope(streamed, &[7, 2], &streamed(0x24, &der(4, &noise(50))))
}

#[test]
fn signed_content_comes_out_of_every_form() {
    let file = noise(100_000);
    let chunks: Vec<u8> = file.chunks(1000).flat_map(|chunk| der(4, chunk)).collect();
    for signed in [
        envelope(der, &[7, 2], &der(4, &file)),
        envelope(streamed, &[7, 2], &streamed(0x24, &chunks)),
        envelope(der, &[7, 2], &der(0x24, &streamed(0x24, &chunks))),
        envelope(der, &[9, 16, 1, 9], &der(4, &zlib(&file))),
    ] {
        for (index, form) in forms(signed).into_iter().enumerate() {
            assert!(Report::of(form).lists(&[("content", &file)]), "form {index}");
        }
    }
}

#[test]
fn a_detached_signature_yields_nothing() {
    assert!(Report::of(envelope(der, &[7, 2], b"")).is_empty());
}

#[test]
fn enveloped_data_is_encrypted_in_every_form() {
    for kind in [&[7, 3][..], &[7, 6], &[9, 16, 1, 23]] {
        for form in [der, streamed].into_iter().flat_map(|wrap| forms(envelope(wrap, kind, &der(4, &noise(64))))) {
            assert_eq!(Report::of(form).unread, [Unread::Encrypted]);
        }
    }
}
