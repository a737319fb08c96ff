use md5::{Digest, Md5};
use weezl::BitOrder;
use weezl::encode::Encoder;

use super::*;

const PAGES: [&str; 3] = [
    "<</Type/Catalog/Pages 2 0 R>>",
    "<</Type/Pages/Kids[3 0 R]/Count 1>>",
    "<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]>>",
];
const SPECIFICATION: &[u8] = b"<</F(a.bin)/EF<</F 5 0 R>>>>";

/// A PDF of one page, with `objects` numbered from 4.
fn pdf(objects: &[&[u8]], trailer: &str) -> Vec<u8> {
    let (mut file, count) = (b"%PDF-1.7\n".to_vec(), objects.len() + 4);
    let mut table = format!("xref\n0 {count}\n0000000000 65535 f \n");
    for (index, object) in PAGES.map(str::as_bytes).iter().chain(objects).enumerate() {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend([format!("{} 0 obj\n", index + 1).as_bytes(), object, b"\nendobj\n"].concat());
    }
    table += &format!("trailer\n<</Size {count}/Root 1 0 R{trailer}>>\nstartxref\n{}\n%%EOF\n", file.len());
    [file, table.into()].concat()
}

fn stream(entries: &str, data: &[u8]) -> Vec<u8> {
    [format!("<<{entries}/Length {}>>\nstream\n", data.len()).as_bytes(), data, b"\nendstream"].concat()
}

fn attaching(entries: &str, data: &[u8]) -> Vec<u8> {
    pdf(&[SPECIFICATION, &stream(entries, data), b"/FlateDecode"], "")
}

pub fn sample() -> Vec<u8> {
    attaching("/Filter/FlateDecode", &zlib(&noise(100)))
}

fn rc4(key: &[u8], data: &[u8]) -> Vec<u8> {
    let (mut state, mut j) = ((0..=255).collect::<Vec<u8>>(), 0);
    for i in 0..256 {
        j = (j + usize::from(state[i]) + usize::from(key[i % key.len()])) % 256;
        state.swap(i, j);
    }
    j = 0;
    let mask = (1..).map(|i: usize| {
        j = (j + usize::from(state[i % 256])) % 256;
        state.swap(i % 256, j);
        state[usize::from(state[i % 256].wrapping_add(state[j]))]
    });
    data.iter().zip(mask).map(|(byte, mask)| byte ^ mask).collect()
}

/// Revision 2 of the standard security handler.
fn encrypted(password: &[u8], attachment: &[u8]) -> Vec<u8> {
    const PADDING: &[u8] = b"\x28\xbf\x4e\x5e\x4e\x75\x8a\x41\x64\x00\x4e\x56\xff\xfa\x01\x08\
                             \x2e\x2e\x00\xb6\xd0\x68\x3e\x80\x2f\x0c\xa9\xfe\x64\x53\x69\x7a";
    let owner = noise(32);
    let key = &Md5::digest([&[password, PADDING].concat()[..32], &owner, &(-4i32).to_le_bytes(), b"id"].concat())[..5];
    let data = rc4(&Md5::digest([key, &[5, 0, 0, 0, 0]].concat())[..10], attachment);
    let handler =
        format!("<</Filter/Standard/V 1/R 2/P -4/O<{}>/U<{}>>>", hex::encode(&owner), hex::encode(rc4(key, PADDING)));
    pdf(&[b"<</EF<</F 5 0 R>>>>", &stream("", &data), handler.as_bytes()], "/Encrypt 6 0 R/ID[(id)(id)]")
}

#[test]
fn pages_and_pictures_are_left_to_clamd() {
    let picture = stream("/Subtype/Image/Filter/DCTDecode", &noise(5000));
    assert!(Report::of(pdf(&[&picture, &stream("/Filter/FlateDecode", &zlib(b"BT ET"))], "")).is_empty());
}

#[test]
fn an_attachment_comes_out_under_any_filter() {
    let file = noise(40_000);
    let runs: Vec<u8> = file.chunks(100).flat_map(|run| [&[99], run].concat()).chain([128]).collect();
    let rows: Vec<u8> = file.chunks(2).flat_map(|row| [1, row[0], row[1].wrapping_sub(row[0])]).collect();
    let ascii85 = file.chunks(4).map(|word| u32::from_be_bytes(word.try_into().unwrap()));
    let ascii85 = ascii85.flat_map(|word| [4, 3, 2, 1, 0].map(|place| (word / 85u32.pow(place) % 85) as u8 + b'!'));
    for (entries, data) in [
        ("/Type/EmbeddedFile/Subtype/application#2Foctet-stream", file.clone()),
        ("/Params<</CheckSum<00ff>>>/Filter/FlateDecode", zlib(&file)),
        ("/Subtype/Image/Fi#6cter/Fl#61teDecode", zlib(&file)),
        ("/Filter 6 0 R", zlib(&file)),
        ("/F/Fl", zlib(&file)),
        ("/Filter[/ASCIIHexDecode 6 0 R/Fl]", (hex::encode(zlib(&zlib(&file))) + ">").into()),
        ("/Filter/ASCII85Decode", ascii85.chain(*b"~>").collect()),
        ("/Filter/RunLengthDecode", runs),
        ("/Filter/LZWDecode", Encoder::with_tiff_size_switch(BitOrder::Msb, 8).encode(&file).unwrap()),
        ("/Filter/LZWDecode/DecodeParms<</EarlyChange 0>>", Encoder::new(BitOrder::Msb, 8).encode(&file).unwrap()),
        ("/Filter/FlateDecode/DecodeParms<</Predictor 11/Columns 2>>", zlib(&rows)),
    ] {
        assert!(Report::of(attaching(entries, &data)).lists(&[("a.bin", &file)]), "{entries}");
    }
}

#[test]
fn an_attachment_that_cannot_be_decoded_is_unread() {
    for (entries, data) in [
        ("/Filter/JBIG2Decode", noise(99)),
        ("/Filter/Unheard", noise(99)),
        ("/Filter 99 0 R", noise(99)),
        ("/Filter/AHx/F/Fl", b"00>".to_vec()),
        ("/Filter/FlateDecode", b"\x78\x9c\xff\xff".to_vec()),
    ] {
        assert_eq!(Report::of(attaching(entries, &data)).unread, [Unread::UnsupportedContainer], "{entries}");
    }
}

#[test]
fn damage_that_viewers_repair_hides_nothing() {
    let file = [noise(300), vec![0; 4]].concat();
    let sound = attaching("", &file);
    let table = memchr::memmem::find(&sound, b"xref").unwrap();
    let wrong_length = [b"<</Length 7>>stream\r\n", &file[..], b"\r\nendstream"].concat();
    for damaged in [
        [b"\xef\xbb\xbfHTTP junk\n", &sound[..]].concat(),
        [b"no header", &sound[9..]].concat(),
        sound[..table].to_vec(),
        pdf(&[SPECIFICATION, &wrong_length], ""),
    ] {
        assert!(Report::of(damaged).lists(&[("a.bin", &file)]));
    }
}

#[test]
fn an_attachment_is_found_through_an_object_stream() {
    let members = stream("/Type/ObjStm/N 1/First 4/Filter/FlateDecode", &zlib(&[b"9 0 ", SPECIFICATION].concat()));
    assert!(Report::of(pdf(&[&members, &stream("", b"hidden")], "")).lists(&[("a.bin", b"hidden")]));
}

#[test]
fn an_attachment_that_a_later_revision_replaced_comes_out_too() {
    let first = attaching("/Filter 6 0 R", &zlib(b"old"));
    let object = [b"5 0 obj\n", &stream("", b"new")[..], b"\nendobj\n"].concat();
    let (before, at, table) = (memchr::memmem::find(&first, b"xref").unwrap(), first.len(), first.len() + object.len());
    let end = format!("xref\n5 1\n{at:010} 00000 n \ntrailer<</Root 1 0 R/Prev {before}>>\nstartxref\n{table}\n%%EOF");
    assert!(Report::of([first, object, end.into()].concat()).lists(&[("a.bin", b"new"), ("a.bin", b"old")]));
}

#[test]
fn only_a_password_to_open_makes_it_encrypted() {
    assert_eq!(Report::of(encrypted(b"secret", b"text")).unread, [Unread::Encrypted]);
    for file in [noise(100), noise(5 << 20)] {
        assert!(Report::of(encrypted(b"", &file)).lists(&[("attachment", &file)]));
    }
}

#[test]
fn a_large_file_yields_its_attachments_whole() {
    let (file, inner) = (noise(3 << 20), attaching("", &noise(2 << 20)));
    let objects = [SPECIFICATION, &stream("", &file), &stream("/Type/EmbeddedFile", &inner)];
    assert!(Report::of(pdf(&objects, "")).lists(&[("a.bin", &file), ("attachment", &inner)]));
}

#[test]
fn a_string_that_looks_like_a_large_stream_hides_nothing() {
    let padding = " ".repeat(3 << 20);
    let object = format!("<</A(9 0 obj<<>>stream\n{padding})/F(a.bin)/EF<</F 5 0 R>>/B({padding}endstream)>>");
    assert!(Report::of(pdf(&[object.as_bytes(), &stream("", b"hidden")], "")).lists(&[("a.bin", b"hidden")]));
}

#[test]
fn scripts_and_launch_actions_are_traits() {
    for (action, traits) in [
        ("<</OpenAction<</S/JavaScript/JS(app.alert(1))>>>>", &[Trait::PdfScript][..]),
        ("<</Annots[<</AA<</K<</J#53(x)>>>>>>]>>", &[Trait::PdfScript]),
        ("<</S/Launch/F(calc.exe)>>", &[Trait::PdfLaunch]),
        ("<</S/URI/URI(https://example.org/JS/Launch)>>", &[]),
    ] {
        assert_eq!(Report::of(pdf(&[action.as_bytes()], "")).traits, traits, "{action}");
    }
}

#[test]
fn a_script_is_handed_back() {
    let pieces = |entries, data: &[u8]| Report::of(pdf(&[b"<</JS 5 0 R>>", &stream(entries, data)], "")).pieces;
    assert_eq!(pieces("/Filter/FlateDecode", &zlib(b"f()")), [b"f()"]);
    assert_eq!(pieces("/Filter/RunLengthDecode", b"\x02f()\x80"), [b"f()"]);
}

#[test]
fn bombs_meet_a_limit() {
    // A block that ends on a byte can be repeated, which is quicker than packing 65 MiB.
    let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&vec![0; 1 << 20]).and_then(|()| encoder.flush()).unwrap();
    let zeros = zlib(&[&b"\x78\x01"[..], &encoder.get_ref().repeat(65)].concat());
    for bomb in [
        attaching("/Filter[/Fl/Fl/RL]", &zeros),
        attaching(&format!("/Filter[{}]", "/Fl".repeat(99)), b""),
        pdf(&[&stream("/Type/ObjStm/N 1/First 4/Filter[/Fl/Fl]", &zeros)], ""),
        pdf(&[&stream("/Type/XRef/W[1 1 1]/Filter[/Fl/Fl]", &zeros)], ""),
    ] {
        assert_eq!(Report::of(bomb).unread, [Unread::ScanLimitsExceeded]);
    }
}
