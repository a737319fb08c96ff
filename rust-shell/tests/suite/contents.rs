//! What users learn about a file's parts, and what policy can do with them.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::corpus::workshop::{Workshop, zipped};
use crate::support::api::{Ask, id, outcome, path};
use crate::support::{Backend, Stack, eicar, encrypted, sha256};

/// The headers of a Linux program.
fn program() -> Vec<u8> {
    std::fs::read("/bin/true").unwrap()
}

async fn statuses(stack: &Stack, file: &Value) -> Vec<String> {
    let page = stack.api.get(&path(file, "/contents")).ask().await.json(200);
    let line = |part: &Value| format!("{} {}", part["path"].as_str().unwrap(), part["status"].as_str().unwrap());
    page["items"].as_array().unwrap().iter().map(line).collect()
}

#[tokio::test]
async fn a_held_or_infected_file_names_the_part() {
    let stack = Stack::start().await;
    let inner = zipped([("bad.com", eicar())]);
    let file = stack.api.scanned(zipped([("letter.txt", b"A harmless letter".to_vec()), ("inner.zip", inner)])).await;
    assert_eq!((outcome(&file), &file["part"]), ("infected malware_detected".into(), &json!("inner.zip/bad.com")));
    assert_eq!(statuses(&stack, &file).await, ["inner.zip/bad.com infected", "inner.zip infected", "letter.txt clean"]);

    let file = stack.api.scanned(zipped([("payslip.zip", encrypted("a payslip"))])).await;
    assert_eq!((outcome(&file), &file["part"]), ("skipped encrypted".into(), &json!("payslip.zip/member")));
    assert!(!json!(stack.events(&file).await).to_string().contains("payslip") && !stack.log().contains("payslip"));

    let file = stack.api.scanned(zipped([("a.txt", b"A harmless letter".to_vec())])).await;
    let expected = json!([{
        "path": "a.txt", "size_bytes": 17, "media_type": "text/plain", "sha256": sha256(b"A harmless letter"),
        "status": "clean", "reason": null, "traits": [],
    }]);
    assert_eq!(stack.cli(&["files", "contents", id(&file), "--json"]).await.json(), expected);
}

#[tokio::test]
async fn a_members_name_stays_text() {
    let stack = Stack::start().await;
    std::fs::write(stack.path("a.zip"), zipped([("<img src=x>\u{1b}[2J\0\u{202e}", eicar())])).unwrap();
    let uploaded = stack.cli(&["upload", "--wait", "a.zip"]).await.fails(1, "The part: <img src=x>").out;
    let id = stack.sql("select id from quarantine.files").await;
    let listed = stack.cli(&["files", "contents", &id]).await.fails(0, "<img src=x>").out;
    assert!(!(uploaded + &listed).contains(['\u{1b}', '\0', '\u{202e}']));

    let token = stack.issuer.token("default", "caseworker").unwrap();
    let page = stack.api.with_key(&token).get(&format!("/console/files/{id}")).ask().await.text();
    assert!(page.matches("img src=x").count() == 2 && !page.contains("<img src=x"), "{page}");
}

#[tokio::test]
async fn policy_holds_or_refuses_a_file_for_a_part() {
    let stack = Stack::start().await;
    let archive = zipped([("readme.txt", b"Run this".to_vec()), ("tool", program())]);
    assert_eq!(outcome(&stack.api.scanned(&archive).await), "clean");

    stack.cli(&["policy", "set", "hold_traits=executable"]).await.succeeds();
    let file = stack.api.scanned(&archive).await;
    assert_eq!((outcome(&file), &file["part"]), ("skipped active_content".into(), &json!("tool")));
    stack.api_as("supervisor").release(&file, "Our own tool").await.json(200);

    stack.cli(&["policy", "set", "denied_types=application/x-executable"]).await.succeeds();
    let file = stack.api.scanned(&archive).await;
    assert_eq!((&file["reason"], &file["part"]), (&json!("file_type_denied"), &json!("tool")));
}

/// Of several names that start with `Heuristics.`, clamd gives any one.
#[tokio::test]
async fn an_alert_hides_no_heuristic_detection_and_makes_no_file_infected() {
    let stack = Stack::prepare(Backend::Folder).await;
    let signatures = [
        ("Heuristics.Test.Malware", &b"acts like a virus"[..]),
        // As the signature files of version 0.1.0 flag what clamd could not open.
        ("Heuristics.Lazaretto.Unsupported.Zip64", b"once unsupported"),
        ("Heuristics.Limits.Exceeded.Test", b"over a limit"),
    ];
    let lines = signatures.map(|(name, bytes)| format!("{name}:0:*:{}\n", hex::encode(bytes)));
    std::fs::write(stack.clamd.database.join("test.ndb"), lines.concat()).unwrap();
    let stack = stack.running().await;

    let [malware, flagged, too_much] = signatures.map(|(_, bytes)| bytes.repeat(9));
    for other in [encrypted("a payslip"), flagged.clone()] {
        for round in 0..8 {
            let mut members = [("other", other.clone()), ("malware", malware.clone())];
            members.rotate_left(round % 2);
            let file = stack.api.scanned(zipped(members)).await;
            assert_eq!((outcome(&file), &file["part"]), ("infected malware_detected".into(), &json!("malware")));
        }
    }
    for _ in 0..8 {
        for (beside, expected) in [(&malware, "infected malware_detected"), (&too_much, "skipped scan_limits_exceeded")]
        {
            assert_eq!(outcome(&stack.api.scanned([&beside[..], &flagged].concat()).await), expected);
        }
    }
    assert_eq!(outcome(&stack.api.scanned(zipped([("Heuristics.Name", flagged)])).await), "clean");
}

#[tokio::test]
async fn an_alert_hides_no_limit_that_ends_the_scan() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.start_clamd_with(&stack.fit_settings().await.replace("MaxFiles 10000", "MaxFiles 60")).await;
    stack.serve(&[]).await;
    // The streams of a PDF are no parts, so only clamd's answer tells that it left some out.
    let pdf = |streams: usize| {
        let stream = |id| format!("{id} 0 obj\n<< /Length 17 >>\nstream\n!<arch>\nan alert.endstream\nendobj\n");
        format!("%PDF-1.7\n{}%%EOF\n", (1..=streams).map(stream).collect::<String>())
    };
    assert_eq!(outcome(&stack.api.scanned(pdf(9)).await), "clean");
    for streams in 70..86 {
        assert_eq!(outcome(&stack.api.scanned(pdf(streams)).await), "skipped scan_limits_exceeded");
    }
}

#[tokio::test]
async fn neither_a_forged_record_nor_an_alert_ends_a_scan_unnoticed() {
    let stack = Stack::prepare(Backend::Folder).await;
    let signature = format!("Test.InTheRecord;Engine:81-255,Target:13;0;{}\n", hex::encode("recordmark"));
    std::fs::write(stack.clamd.database.join("record.ldb"), signature).unwrap();
    let stack = stack.running().await;
    let expect = async |bytes: Vec<u8>, expected| assert_eq!(outcome(&stack.api.scanned(bytes).await), expected);

    // clamd takes whatever starts like this for its own record of the scan.
    let record =
        |more| format!("{{\n  \"Magic\":\"CLAMJSONv0\",\n \"x\":\"Heuristics.Phishing.x\"{more}}}").into_bytes();
    let marked = r#","y":"Lazaretto.SecondScan""#;
    for more in ["", marked] {
        expect(zipped([("a.json", record(more)), ("e.com", eicar())]), "infected malware_detected").await;
    }
    expect(record(marked), "skipped scan_limits_exceeded").await;

    let song = b"ID3 and then a song".to_vec();
    expect(zipped([("a.mp3", song.clone()), ("recordmark", b"some text".to_vec())]), "infected malware_detected").await;
    let page = format!(
        r#"<html><p style='a: url("data:image/svg+xml,%3csvg/%3e")'><audio src="data:audio/mpeg;base64,{}">"#,
        BASE64_STANDARD.encode(song)
    );
    expect(page.into_bytes(), "clean").await;
}

#[tokio::test]
async fn of_small_parts_that_share_a_scan_the_right_one_is_named() {
    let stack = Stack::start().await;
    let script = "split -l 5 first piece; mv last piecedm; 7z a -m0=BZip2 $OUT piece*";
    let file = stack.api.scanned(Workshop::new().pack("a.7z", script, &eicar())).await;
    assert_eq!((outcome(&file), &file["part"]), ("infected malware_detected".into(), &json!("piecedm")));
    assert_eq!(statuses(&stack, &file).await.iter().filter(|line| line.ends_with(" clean")).count(), 99);
}

#[tokio::test]
async fn mail_with_a_tracking_link_is_clean() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    std::fs::write(stack.clamd.database.join("banks.pdb"), "H:example.com\n").unwrap();
    let link = r#"<a href="https://click.example.net/t/1">https://www.example.com/statements</a>"#;
    let mail = format!("From: bank@example.com\nSubject: Hello\nContent-Type: text/html\n\n<html>{link}</html>\n");
    // clamd's default, which an older clamd.conf still has.
    stack.start_clamd_with(&stack.fit_settings().await.replace("PhishingScanURLs no", "")).await;
    stack.serve(&[]).await;

    let mut session = lazaretto_clamd::Session::connect(&stack.clamd.socket).await.unwrap();
    let mut stream = session.instream().await;
    stream.send(mail.as_bytes()).await;
    assert!(format!("{:?}", stream.finish().await).contains("SpoofedDomain"));
    assert_eq!(outcome(&stack.api.scanned(mail).await), "clean");
}
