use super::*;

fn invoice(value: &str) -> String {
    format!(
        "<?xml version='1.0'?><Invoice><cbc:Object mimeCode='a/b' filename=\"a.bin\">{value}</cbc:Object></Invoice>"
    )
}

pub fn sample() -> Vec<u8> {
    invoice(&encoded(&noise(100), "&#13;")).into()
}

#[test]
fn an_attachment_comes_out_of_xml_however_it_is_written() {
    for file in [noise(20), noise(68), noise(100_000)] {
        let line_breaks = ["", "\r\n", "\n\t\t", "&#13;\n", "&#xA;", "<!-- c -->"];
        let cdata = format!("\n<![CDATA[{}]]>\n", encoded(&file, "]]><![CDATA["));
        for value in line_breaks.map(|line_break| encoded(&file, line_break)).into_iter().chain([cdata]) {
            let xml = invoice(&value);
            let utf16 = "\u{feff}".encode_utf16().chain(xml.encode_utf16()).flat_map(u16::to_be_bytes).collect();
            for saved in [format!("\u{feff}{xml}").into_bytes(), utf16] {
                assert!(Report::of(saved).lists(&[("a.bin", &file)]), "{} bytes as {value:.99}", file.len());
            }
        }
    }
}

#[test]
fn a_value_needs_no_name() {
    for file in [noise(68), noise(100_000), [vec![0; 40_000], noise(9)].concat()] {
        let value = encoded(&file, "");
        for document in [
            format!("<a><b>{value}</b></a>"),
            format!("<a b='{value}'/>"),
            format!("<svg><image href=\"data:image/png;base64,{value}\"/></svg>"),
            format!("[1, {{\"a\": \"say \\\"\", \"b\": \"{}\"}}]", encoded(&file, "\\r\\n").replace('/', "\\/")),
            format!("{{\"a\": \"{}\"}}", value.replace('+', "\\u002B")),
            format!("{{\"a\": \"{}\"}}", value.replace('+', "-").replace('/', "_").replace('=', "")),
        ] {
            assert!(Report::of(&document).has(&file), "{document:.40}");
        }
    }
}

#[test]
fn json_names_a_value_after_the_file_name_before_it() {
    let (file, value) = (noise(99), encoded(&noise(99), ""));
    assert!(Report::of(format!(r#"{{"fileName": "a.bin", "data": "{value}"}}"#)).lists(&[("a.bin", &file)]));
}

#[test]
fn words_digests_and_links_are_no_files() {
    let link = format!("https://example.org/{}", "path/".repeat(40));
    for value in ["so many plain words ".repeat(9), "0123abcd".repeat(16), encoded(&noise(64), ""), link] {
        assert!(Report::of(format!("<a>{value}</a>")).is_empty(), "{value}");
        assert!(Report::of(format!("[\"{value}\"]")).is_empty(), "{value}");
    }
}

#[test]
fn many_signatures_share_one_scan() {
    let signature = [vec![1; 8], noise(248)].concat();
    let element = format!("<SignatureValue>{}</SignatureValue>", encoded(&signature, "\n"));
    let report = Report::of(format!("<a>{}</a>", element.repeat(500)));
    assert!(report.lists(&[]) && report.pieces.len() == 1);
    assert_eq!(memchr::memmem::find_iter(&report.pieces[0], &signature).count(), 500);
}

#[test]
fn the_manifest_of_an_opendocument_tells_of_its_password() {
    let manifest = |entry: &str| Report::of(format!("<manifest:manifest>{entry}</manifest:manifest>")).unread;
    assert_eq!(manifest("<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>"), [Unread::Encrypted]);
    let many = "<manifest:file-entry/>".repeat(5000);
    let late = format!("{many}<manifest:encryption-data/>");
    assert_eq!(manifest(&late), [Unread::Encrypted]);
    assert_eq!(manifest(&many), []);
}
