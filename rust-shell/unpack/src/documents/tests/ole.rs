use super::*;

fn compound(streams: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new())).unwrap();
    for (path, content) in streams {
        file.create_storage_all(path.rsplit_once('/').map_or("/", |(storage, _)| storage)).unwrap();
        file.create_stream(path).unwrap().write_all(content).unwrap();
    }
    file.into_inner().into_inner()
}

fn message(file: &[u8]) -> Vec<u8> {
    let name: Vec<u8> = "Zoë.pdf".encode_utf16().flat_map(u16::to_le_bytes).collect();
    compound(&[
        ("__substg1.0_1000001E", b"Attached."),
        ("__attach_version1.0_#00000000/__substg1.0_3707001F", &name),
        ("__attach_version1.0_#00000000/__substg1.0_37010102", file),
    ])
}

pub fn sample() -> Vec<u8> {
    message(&noise(100))
}

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes()[..], bytes].concat()
}

#[test]
fn an_outlook_message_lists_only_its_attachments() {
    let file = noise(10_000);
    let report = Report::of(message(&file));
    assert!(report.lists(&[("Zoë.pdf", &file)]) && report.has(b"Attached."));
}

#[test]
fn only_the_streams_of_a_simple_document_are_left_to_clamd() {
    let left = |other| Report::of(compound(&[("WordDocument", b"text"), (other, b"more")])).left_to_clamd;
    assert_eq!(["1Table", "Macros/PROJECT", "Workbook", "Unheard"].map(left), [2, 0, 0, 0]);
}

#[test]
fn a_file_dropped_into_a_document_has_its_own_name() {
    let package =
        [b"\x02\0Invoice\0C:\\run.bat\0\0\0\x03\0", &sized(b"C:\\t\0")[..], &sized(b"echo"), b"more"].concat();
    let report = Report::of(compound(&[("ObjectPool/_1/\x01Ole10Native", &sized(&package))]));
    assert!(report.lists(&[("run.bat", b"echo")]));
}

#[test]
fn compressed_objects_are_inflated() {
    let object = noise(500);
    let packed = [&500u32.to_le_bytes()[..], &zlib(&object)].concat();
    let hangul = [&b"HWP Document File"[..], &[0; 19], &[1]].concat();
    for file in [
        compound(&[("PowerPoint Document", &[b"\x10\0\x11\x10", &sized(&packed)[..]].concat())]),
        compound(&[("_1541934435", &packed)]),
        compound(&[("FileHeader", &hangul), ("BinData/BIN0001.OLE", &packed[6..])]),
        [&b"ActiveMime"[..], &[0; 20], &[4], &[0; 19], &zlib(&object)].concat(),
    ] {
        let report = Report::of(file);
        assert!(report.has(&object) && report.unread.is_empty());
    }
}

#[test]
fn each_kind_of_password_is_known() {
    let word = |flags| [0xec, 0xa5, 0, 0, 0, 0, 0, 0, 0, 0, 0, flags].to_vec();
    let hangul = |flags| [&b"HWP Document File"[..], &[0; 19], &[flags]].concat();
    let user = |token: u32| [&[0; 12][..], &token.to_le_bytes()].concat();
    for (name, locked, open) in [
        ("WordDocument", word(1), word(2)),
        ("WORKBOOK", b"\x09\x08\0\0\x2f\0\0\0".into(), b"\x09\x08\0\0\x0a\0\0\0\x2f\0\0\0".into()),
        ("Current User", user(0xf3d1_c4df), user(0xe391_c05f)),
        ("FileHeader", hangul(2), hangul(1)),
        ("EncryptedPackage", noise(99), Vec::new()),
    ] {
        assert_eq!(Report::of(compound(&[(name, &locked)])).unread, [Unread::Encrypted], "{name}");
        assert_eq!(Report::of(compound(&[(name, &open)])).unread, [], "{name}");
    }
}

#[test]
fn vba_and_macro_sheets_are_macros() {
    let traits = |name, content: &[u8]| Report::of(compound(&[(name, content)])).traits;
    assert_eq!(traits("Macros/VBA/_VBA_PROJECT", b"\xcc\x61"), [Trait::Macros]);
    assert_eq!(traits("Workbook", b"\x09\x08\0\0\x85\0\x06\0\0\0\0\0\0\x01"), [Trait::Macros]);
    assert_eq!(traits("Workbook", b"\x09\x08\0\0\x85\0\x06\0\0\0\0\0\0\0"), []);
}

#[test]
fn a_file_without_its_directory_is_unread() {
    assert_eq!(Report::of(&sample()[..600]).unread, [Unread::UnsupportedContainer]);
}
