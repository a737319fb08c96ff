//! Containers in which clamd may find more than the walk does.

use base64::prelude::{BASE64_STANDARD, Engine};
use lazaretto_unpack::{Unread, Wanted};

use crate::pack::{arj, cab, chm, lha, noise, one_note, pack, text, tnef, zipped};
use crate::report::Report;

fn is_opaque(file: &[u8]) -> bool {
    Report::of(file, Wanted::Nothing).summary.opaque
}

fn page(link: &str) -> Vec<u8> {
    format!("A page: <html><script>chart({{ data: [1] }})</script><!-- <img src='{link}'> -->").into()
}

#[test]
fn an_envelope_is_opened_inside_each() {
    let sign = "openssl genrsa -out key; openssl req -x509 -key key -subj /CN=a -out cert; \
        openssl cms -sign -binary -nodetach -stream -signer cert -inkey key -outform DER -in last -out $OUT";
    let content = text(1).repeat(50);
    let invoice = format!("<Invoice><Attachment>{}</Attachment></Invoice>", BASE64_STANDARD.encode(&content));
    for inner in [pack(("a.p7m", sign), &content), invoice.into()] {
        let files = [chm(&inner), arj(&inner, 0, 0), lha(&inner), cab(&[("last", &inner)], 3), one_note(&inner)];
        let amid = files[1..4].iter().map(|file| [&noise(5000), &file[..]].concat());
        for (index, file) in amid.chain(files.clone()).enumerate() {
            let report = Report::of(&file, Wanted::Doubtful);
            assert!(report.hands_back(&content) && report.unread().is_empty(), "container {index}");
        }
    }
}

#[test]
fn what_real_programs_packed_is_taken_out() {
    let read = |name: &str| std::fs::read(format!("/usr/share/clamav-testfiles/{name}")).expect("clamav-testfiles");
    for name in ["clam.arj", "clam.cab", "clam.chm", "clam.tnef"] {
        let report = Report::of(&read(name), Wanted::Doubtful);
        assert!(report.hands_back(&read("clam.exe")) && report.unread().is_empty(), "{name}");
    }
}

#[test]
fn what_nobody_takes_out_is_held() {
    let cut = |file: Vec<u8>| file[..file.len() - 900].to_vec();
    for file in [cut(chm(&text(1))), cut(lha(&text(1))), cut(arj(&text(1), 0, 0)), arj(&text(1), 4, 0)] {
        assert_eq!(Report::of(&file, Wanted::Nothing).unread(), [Unread::UnsupportedContainer]);
    }
    assert_eq!(Report::of(&arj(&text(1), 1, 0), Wanted::Nothing).unread(), [Unread::Encrypted]);
}

#[test]
fn a_container_that_is_read_in_full_is_not_opaque() {
    let content = text(1);
    let property = [&b"\x01\0\0\0\x02\x01\x01\x37\x01\0\0\0"[..], &(content.len() as u32).to_le_bytes(), &content];
    let files = [
        pack(("a.iso", "mkdir a; mv last a; bsdtar --format iso9660 -cf $OUT first a"), &content),
        pack(("a.xar", "bsdtar --format xar -cf $OUT first last"), &content),
        tnef(0x800f, &content),
        tnef(0x9005, &property.concat()),
        page(&format!("DATA:text/plain;base64,{}", BASE64_STANDARD.encode(&content))),
        arj(&content, 0, 0),
        lha(&content),
    ];
    for (index, file) in files.iter().enumerate() {
        assert!(!is_opaque(file) && Report::of(file, Wanted::Doubtful).hands_back(&content), "container {index}");
    }
    assert!(!is_opaque(br"{\rtf1 A letter}") && !is_opaque(b"MZ\0\0"));
}

#[test]
fn any_other_is_opaque_and_goes_by_itself() {
    let files = [
        pack(("boot.iso", "bsdtar --format iso9660 --options boot=last -cf $OUT last"), &text(1)),
        [tnef(0x800f, &text(1)), text(2)].concat(),
        page(&format!("data:,{}", "%28%b5".repeat(3000))),
        page("data:;base64,KL%55v"),
        br"{\rtf1 {\object {\*\objdata 00}}}".into(),
        b"MZ\0\0NullsoftInst".into(),
        arj(&text(1), 0, 4),
        chm(&text(1)),
        one_note(&text(1)),
    ];
    for (index, file) in files.iter().enumerate() {
        let goes = Report::of(&zipped(&[("member", file)]), Wanted::Doubtful).hands_back(file);
        assert!(is_opaque(file) && goes, "container {index}");
    }
}
