//! Wrappers that clamd passes over, or opens without looking into what they hold.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use lazaretto_unpack::{Unread, Wanted};

use crate::pack::{noise, pack, text};
use crate::report::Report;

fn opened(file: impl AsRef<[u8]>, content: &[u8]) -> Report {
    let report = Report::of(file.as_ref(), Wanted::Doubtful);
    assert_eq!((report.hands_back(content), report.unread()), (true, vec![]), "{:?}", report.paths());
    report
}

fn invoice() -> String {
    format!("<Invoice><Attachment>{}</Attachment></Invoice>", STANDARD.encode(text(1)))
}

#[test]
fn the_files_of_a_disc_are_parts() {
    let recipe = ("disc", "mkdir Bills; mv last Bills/May.xml; bsdtar --format iso9660 -cf $OUT Bills");
    assert!(opened(pack(recipe, invoice().as_bytes()), &text(1)).paths().contains(&"Bills/May.xml"));
}

#[test]
fn a_disc_with_compressed_files_is_held() {
    let disc = pack(("zisofs", "bsdtar --format iso9660 --options zisofs -cf $OUT last"), &text(1).repeat(500));
    assert_eq!(Report::of(&disc, Wanted::Doubtful).unread(), [Unread::UnsupportedContainer]);
}

#[test]
fn the_attachments_in_a_winmail_dat_are_parts() {
    let attribute = |id: u32, value: &[u8]| {
        [&[2][..], &id.to_le_bytes(), &(value.len() as u32).to_le_bytes(), value, &[0, 0]].concat()
    };
    let tnef = |attributes: &[Vec<u8>]| [b"\x78\x9f\x3e\x22\x01\0".to_vec(), attributes.concat()].concat();
    let message = tnef(&[attribute(0x1_8010, b"May.xml\0"), attribute(0x6_800f, invoice().as_bytes())]);
    assert!(opened(&message, &text(1)).paths().contains(&"May.xml"));
    opened(tnef(&[attribute(0x6_9005, &[&[7; 28], &message[..]].concat())]), &text(1));
}

#[test]
fn a_document_that_another_quotes_is_opened() {
    opened(format!("<Envelope><![CDATA[{}]]></Envelope>", invoice()), &text(1));
    opened(format!("<Envelope>{}</Envelope>", invoice().replace('<', "&lt;").replace('>', "&gt;")), &text(1));
    opened(format!(r#"{{"xml": "{}"}}"#, invoice()), &text(1));
}

#[test]
fn a_data_link_is_opened_in_a_script_and_in_a_style_sheet() {
    let link = format!("data:application/zip;base64,{}", STANDARD.encode(text(1)));
    opened(format!("<html><script>save('{link}');</script></html>"), &text(1));
    opened(format!("<html><style>a {{ background: url({link}) }}</style></html>"), &text(1));
}

#[test]
fn uuencode_is_found_in_both_forms_and_late_in_a_text() {
    for script in ["bsdtar --uuencode --format raw -cf $OUT last", "bsdtar --b64encode --format raw -cf $OUT last"] {
        let block = pack(("uuencode", script), &text(1));
        opened(&block, &text(1));
        opened([b"A line of a long letter.\n".repeat(5000), block].concat(), &text(1));
    }
}

#[test]
fn the_attachment_of_an_invitation_is_a_part() {
    let line = format!("ATTACH;ENCODING=BASE64;VALUE=BINARY;X-FILENAME=\"a:b.txt\":{}", STANDARD.encode(text(1)));
    let folded = line.as_bytes().chunks(12).collect::<Vec<_>>().join(&b"\r\n "[..]);
    let calendar = [b"BEGIN:VCALENDAR\r\n", &folded[..], b"\r\nEND:VCALENDAR\r\n"].concat();
    assert_eq!(opened(calendar, &text(1)).paths(), ["a:b.txt"]);
}

#[test]
fn a_signed_openpgp_message_is_opened() {
    let signature = [&[0x90, 13, 3][..], &[0; 12]].concat();
    let (content, mut packed) = (noise(600), flate2::write::DeflateEncoder::new(vec![0xa3, 1], Default::default()));
    let body = [b"b\x01a\0\0\0\0", &content[..]].concat();
    let message = [&signature[..], &[0xcb, 0xe9], &body[..512], &[95], &body[512..]].concat();
    std::io::Write::write_all(&mut packed, &message).unwrap();
    assert_eq!(opened(packed.finish().unwrap(), &content).paths(), ["a"]);
    opened(message, &content);
}

#[test]
fn a_tar_with_a_label_is_read() {
    opened(pack(("label", "tar --label Backup -cf $OUT last"), &text(1)), &text(1));
}
