use super::*;

const HEADER: &str = "From: a@example.org\nTo: b@example.org\n";

fn mail(fields: &str, body: &str) -> String {
    let text = "--b\nContent-Type: text/plain\n\nAttached.\n";
    format!(
        "{HEADER}Content-Type: multipart/mixed;\n boundary=\"b\"\n\nIn MIME.\n{text}--b\n{fields}\n\n{body}\n--b--\n"
    )
}

fn attaching(file: &[u8]) -> String {
    mail("Content-Type: application/pdf; name=a.pdf\nContent-Transfer-Encoding: BASE64", &encoded(file, "\n"))
}

pub fn sample() -> Vec<u8> {
    attaching(&noise(100)).into()
}

#[test]
fn an_attachment_comes_out_however_the_mail_was_saved() {
    let file = noise(100_000);
    let mail = attaching(&file);
    for saved in [
        mail.replace('\n', "\r\n"),
        format!("\u{feff}{mail}"),
        format!("\n{mail}"),
        format!("From a@example.org Mon Jun  1 10:00:00 2026\n{mail}"),
        format!("{}\n{mail}", mail.len()),
        format!("X-Padding: {}\n{mail}", "x".repeat(70_000)),
        mail.replace("--b--\n", ""),
        mail.replace("BASE64\n\n", "BASE64\n"),
        mail.clone(),
    ] {
        let report = Report::of(&saved);
        assert!(report.lists(&[("a.pdf", &file)]) && report.has(b"Attached."), "{}", &saved[..40]);
    }
}

#[test]
fn mail_in_utf16_or_with_mac_lines_is_handed_back_as_usual_text() {
    assert!(Report::of(attaching(b"x").replace('\n', "\r")).has(attaching(b"x").as_bytes()));
    let saved: Vec<u8> =
        "\u{feff}".encode_utf16().chain(attaching(b"x").encode_utf16()).flat_map(u16::to_le_bytes).collect();
    assert!(Report::of(saved).has(attaching(b"x").as_bytes()));
}

#[test]
fn every_mail_of_a_mailbox_is_read() {
    let mailbox = [b"one", b"two"].map(|file| format!("From a Mon Jun  1\n{}\n", attaching(file))).concat();
    assert!(Report::of(mailbox).lists(&[("a.pdf", b"one"), ("a.pdf", b"two")]));
}

#[test]
fn encoded_names_and_quoted_printable_are_decoded() {
    for name in ["filename*=UTF-8''Zo%C3%AB.txt", "filename=\"=?iso-8859-1?Q?Zo=EB.txt?=\""] {
        let fields = format!("Content-Disposition: attachment; {name}\nContent-Transfer-Encoding: quoted-printable");
        assert!(Report::of(mail(&fields, "a=3Db=\nc=00")).lists(&[("Zoë.txt", b"a=bc\0")]), "{name}");
    }
}

#[test]
fn a_body_with_two_encodings_is_read_in_both() {
    let report = Report::of(mail("Content-Transfer-Encoding: 7bit\nContent-Transfer-Encoding: base64", "YQ==Yg=="));
    assert!(report.has(b"YQ==Yg==") && report.has(b"ab"));
}

#[test]
fn a_footer_after_base64_does_not_change_the_attachment() {
    assert!(Report::of(mail("Content-Transfer-Encoding: base64", "YQ==\nThe list")).has(b"a"));
}

#[test]
fn a_forwarded_mail_is_a_part() {
    let inner = format!("{HEADER}\nHello");
    assert!(Report::of(mail("Content-Type: message/rfc822", &inner)).lists(&[("attachment", inner.as_bytes())]));
}

#[test]
fn one_part_of_a_split_mail_is_unread() {
    let report = Report::of(format!("{HEADER}Content-Type: message/partial; id=1; number=2\n\nQUJD\n"));
    assert_eq!(report.unread, [Unread::UnsupportedContainer]);
}

#[test]
fn endless_nesting_meets_a_limit() {
    let levels: String =
        (0..500).map(|n| format!("Content-Type: multipart/mixed; boundary=b{n}\n\n--b{n}\n")).collect();
    assert_eq!(Report::of(levels).unread, [Unread::ScanLimitsExceeded]);
}

#[test]
fn uuencoded_files_come_out_of_a_text() {
    let block = "begin 644 cat.txt\n#0V%T\n`\nend\n";
    assert!(Report::of(format!("See below.\n{block}")).lists(&[("cat.txt", b"Cat")]));
    assert!(Report::of(format!("{HEADER}{block}")).has(block.as_bytes()));
}
