//! A password ends a hold, and is kept nowhere.

mod office;

use std::process::Command;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use rars::ArchiveVersion;
use serde_json::{Value, json};

use crate::cluster::CLUSTER;
use crate::corpus::workshop::{Workshop, zipped};
use crate::support::api::{Answer, Api, Ask, id, outcome, path};
use crate::support::{Backend, Stack, eicar};
use crate::unpacker::unpackers;

const PASSWORD: &str = "sesame";
const HELD: &str = "skipped encrypted";

async fn give(api: &Api, file: &Value, password: &str, wait: u32) -> Answer {
    api.post(&path(file, &format!("/unlock?wait={wait}"))).json(&json!({"password": password})).ask().await
}

async fn unlocked(stack: &Stack, file: &Value, password: &str) -> Value {
    give(&stack.api_as("caseworker"), file, password, 60).await.json(200)
}

/// Why the file is still held.
fn status(file: &Value) -> &str {
    assert_eq!((outcome(file), &file["viewable"]), (HELD.into(), &json!(false)));
    file["unlock"]["status"].as_str().unwrap()
}

fn packed(script: &str, content: &[u8]) -> Vec<u8> {
    Workshop::new().pack("out.bin", script, content)
}

fn rar(version: ArchiveVersion, hides_names: bool, content: &[u8]) -> Vec<u8> {
    let mut archive = rars::Builder::new(version).password(Some(PASSWORD.into())).header_encryption(hides_names);
    archive.add_bytes("member".into(), content.into(), None, None).unwrap();
    archive.to_bytes().unwrap()
}

fn docx(content: &[u8]) -> Vec<u8> {
    zipped([("[Content_Types].xml", b"<Types/>".to_vec()), ("word/embeddings/member", content.to_vec())])
}

fn every_format(content: &[u8]) -> Vec<(String, Vec<u8>)> {
    let scripts = [
        "zip -P sesame $OUT first last",
        "zip -0 -P sesame - last | cat > $OUT",
        "7z a -tzip -mem=ZipCrypto -psesame $OUT first last",
        "7z a -tzip -mem=AES128 -mm=BZip2 -psesame $OUT first last",
        "mkdir folder; touch folder/empty; 7z a -tzip -mem=AES256 -psesame $OUT folder noise last",
        "7z a -t7z -psesame $OUT first last",
        "7z a -t7z -mhe -psesame $OUT first last",
        "qpdf page.pdf --add-attachment last -- --encrypt sesame owner 256 -- $OUT",
        "qpdf page.pdf --add-attachment last -- --linearize --object-streams=generate \
            --encrypt sesame owner 128 --use-aes=y -- $OUT",
        "qpdf page.pdf --add-attachment last -- --allow-weak-crypto --encrypt sesame owner 40 -- $OUT",
        "qpdf page.pdf --add-attachment last -- --encrypt sesame owner 256 -- a.pdf
            zip -P sesame a.zip a.pdf; tar czf $OUT first a.zip",
    ];
    let others = [
        ("RAR 4", rar(ArchiveVersion::Rar40, false, content)),
        ("RAR 5", rar(ArchiveVersion::Rar50, false, content)),
        ("RAR 5 with hidden names", rar(ArchiveVersion::Rar50, true, content)),
        ("agile Office", office::agile(&docx(content), PASSWORD)),
        ("standard Office", office::standard(&docx(content), PASSWORD)),
    ];
    let by_tools = scripts.map(|script| (script.to_owned(), packed(script, content)));
    by_tools.into_iter().chain(others.map(|(name, bytes)| (name.to_owned(), bytes))).collect()
}

/// Documents that each take a hundred times as long to open as Office's own.
fn slow() -> Vec<u8> {
    let document = office::changed(office::agile(&docx(b"a payslip"), PASSWORD), "EncryptionInfo", |info| {
        let xml = String::from_utf8_lossy(&info.split_off(8)).replace("spinCount=\"100000", "spinCount=\"9999999");
        info.extend(xml.bytes());
    });
    zipped((0..30).map(|number| (format!("{number}.docx"), document.clone())))
}

#[tokio::test]
async fn in_every_format_the_right_password_gives_a_verdict_and_a_wrong_one_leaves_the_hold() {
    let stack = Stack::start().await;
    for (format, bytes) in every_format(b"A harmless payslip") {
        println!("{format}");
        let file = stack.api.scanned(&bytes).await;
        assert_eq!(status(&file), "locked");
        assert_eq!(status(&unlocked(&stack, &file, "another").await), "wrong_password");
        let file = unlocked(&stack, &file, PASSWORD).await;
        assert_eq!((outcome(&file), &file["scan"]["unlocked"]), ("clean".into(), &json!(true)), "{file}");
        assert_eq!(stack.api.content(&file).await.body, bytes);
    }
    for (format, bytes) in every_format(&eicar()) {
        let file = unlocked(&stack, &stack.api.scanned(&bytes).await, PASSWORD).await;
        assert_eq!(outcome(&file), "infected malware_detected", "{format}");
    }
}

#[tokio::test]
async fn clamd_reads_the_strings_and_streams_of_a_pdf() {
    let stack = Stack::prepare(Backend::Folder).await;
    let signature = format!("Test.InPdf:0:*:{}\n", hex::encode("does harm"));
    std::fs::write(stack.clamd.database.join("pdf.ndb"), signature).unwrap();
    let stack = stack.running().await;
    let mut files = Vec::new();
    for object in ["(does harm)", "<</Length 9>>\nstream\ndoes harm\nendstream"] {
        let pdf = format!(
            "%PDF-1.7\n1 0 obj <</Type/Catalog/Pages 2 0 R/Other 4 0 R>> endobj
            2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
            3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]>> endobj\n4 0 obj {object} endobj
            trailer <</Root 1 0 R/Size 5>>\n"
        );
        let script = "sed 's/^ *//' last > a.pdf; qpdf a.pdf --warning-exit-0 --encrypt sesame owner 256 -- $OUT";
        files.push(packed(script, pdf.as_bytes()));
    }
    files.push(without_its_stream(&files[1]));
    for (number, bytes) in files.into_iter().enumerate() {
        let file = stack.api.scanned(bytes).await;
        assert_eq!(outcome(&file), HELD);
        assert_eq!(outcome(&unlocked(&stack, &file, PASSWORD).await), "infected malware_detected", "{number}");
    }
}

/// Adds a revision in which the only stream is gone.
fn without_its_stream(pdf: &[u8]) -> Vec<u8> {
    let text = String::from_utf8_lossy(pdf);
    let number = text.split_once(" 0 obj\n<< /Length").unwrap().0.lines().last().unwrap();
    let (trailer, end) = text.split_once("trailer <<").unwrap().1.split_once("startxref").unwrap();
    let (object, previous) = (format!("{number} 0 obj null endobj\n"), end.split_whitespace().next().unwrap());
    let table = format!("xref\n{number} 1\n{:010} 00000 n \ntrailer << /Prev {previous}{trailer}", pdf.len());
    [pdf, format!("{object}{table}startxref\n{}\n%%EOF\n", pdf.len() + object.len()).as_bytes()].concat()
}

#[tokio::test]
async fn a_password_counts_only_if_all_opens_and_is_intact() {
    let stack = Stack::start().await;
    let damaged = |script| {
        let mut bytes = packed(script, b"");
        bytes[30_000] ^= 1;
        bytes
    };
    // Only the HMAC covers what follows the ZIP.
    let padded = [docx(b"a payslip"), vec![0; 32]].concat();
    let forged = office::changed(office::agile(&padded, PASSWORD), "EncryptedPackage", |bytes| {
        *bytes.last_mut().unwrap() ^= 1;
    });
    let cases = [
        (packed("zip -P sesame $OUT first; zip -P another $OUT last", b"a payslip"), "wrong_password"),
        (damaged("zip -0 -P sesame $OUT noise"), "wrong_password"),
        (damaged("7z a -tzip -mx0 -mem=AES256 -psesame $OUT noise"), "wrong_password"),
        (damaged("7z a -t7z -mx0 -psesame $OUT noise"), "wrong_password"),
        (forged, "wrong_password"),
        (packed("openssl enc -aes256 -pbkdf2 -k sesame -in first > a; zip -P sesame $OUT a", b""), "unsupported"),
    ];
    for (number, (bytes, expected)) in cases.into_iter().enumerate() {
        assert_eq!(status(&unlocked(&stack, &stack.api.scanned(bytes).await, PASSWORD).await), expected, "{number}");
    }
}

#[tokio::test]
async fn an_attachment_that_opens_excuses_no_other_stream_of_a_pdf() {
    let stack = Stack::start().await;
    let record = br#"{
  "Magic":"CLAMJSONv0", "a":"Heuristics.Lazaretto.x", "b":"Heuristics.Encrypted.Zip" }"#;
    let attachment = packed("zip -P sesame $OUT first", b"");
    for others in [vec![packed("zip -P another $OUT last", &eicar())], vec![record.to_vec(), eicar()]] {
        let mut pdf = b"%PDF-1.7\n".to_vec();
        for (place, stream) in [&attachment].into_iter().chain(&others).enumerate() {
            let (kind, stream) = (if place == 0 { "/Type/EmbeddedFile" } else { "" }, hex::encode(stream) + ">");
            let dict = format!("<<{kind}/Filter/ASCIIHexDecode/Length {}>>", stream.len());
            pdf.extend(format!("{} 0 obj\n{dict}\nstream\n{stream}\nendstream\nendobj\n", place + 1).bytes());
        }
        let small_zip = zipped([("note", b"a payslip".to_vec())]);
        for bytes in [[&small_zip[..], &pdf, b"%%EOF\n"].concat(), pdf] {
            let file = unlocked(&stack, &stack.api.scanned(bytes).await, PASSWORD).await;
            assert_eq!(status(&file), "unsupported");
        }
    }
}

#[tokio::test]
async fn the_password_reaches_no_disk() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.sql(&format!("alter database {} set log_statement = 'all'", stack.database)).await;
    stack.set("LOG_LEVEL", "debug");
    stack.start_clamd().await;
    stack.serve(&["--role", "api"]).await;
    let _scanner = stack.spawn(&["--role", "scanner"], "scanner.log").await;

    let [password, name] = [(); 2].map(|()| format!("{:032x}", rand::random::<u128>()));
    let bytes = packed(&format!("zip -P {password} $OUT first"), b"");
    let file = stack.api.settled(&stack.api.upload_with(&format!("name={name}"), bytes).await).await;
    assert_eq!(status(&unlocked(&stack, &file, &format!("{password}!")).await), "wrong_password");

    let mut command = stack.command(&["files", "unlock", id(&file), "--wait"]);
    let (input, mut typed) = std::io::pipe().unwrap();
    std::io::Write::write_all(&mut typed, format!("{password}\n").as_bytes()).unwrap();
    command.env("LAZARETTO_ACTOR", stack.issuer.token("default", "caseworker").unwrap()).stdin(input);
    let output = tokio::process::Command::from(command).output().await.unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(stack.story(&file).await, "uploaded scan_completed unlock_tried unlock_tried scan_completed");

    stack.sql("checkpoint").await;
    let data = format!("/proc/{}/cwd", CLUSTER.process.id());
    let tables = stack.sql("select 'base/' || oid from pg_database where datname = current_database()").await;
    let holding = |texts: &[&str]| {
        let mut grep = Command::new("grep");
        grep.arg("-rlsF").args(texts.iter().flat_map(|text| ["-e", text])).current_dir(&data);
        let output = grep.args(["pg_wal", &tables, "../postgres.log"]).arg(stack.path("")).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!(holding(&[&password, &hex::encode(&password)]), "");
    let found = holding(&[&name]);
    assert!(["pg_wal", &tables, "../postgres.log"].iter().all(|place| found.contains(place)), "{found}");
}

#[tokio::test]
async fn a_killed_unpacker_or_scanner_asks_again() {
    let mut stack = Stack::start().await;
    let (file, staff) = (stack.api.scanned(slow()).await, stack.api_as("caseworker"));
    let claimed = "select count(*) from quarantine.unlocks where status = 'running' and claim_token is not null";

    assert_eq!(give(&staff, &file, PASSWORD, 0).await.json(200)["final"], false);
    stack.until_sql(claimed, "1").await;
    tokio::time::sleep(std::time::Duration::from_millis(500)).await;
    unpackers(&stack).into_iter().for_each(|id| kill(Pid::from_raw(id), Signal::SIGKILL).unwrap());
    assert_eq!(status(&stack.api.settled(&file).await), "interrupted");

    give(&staff, &file, PASSWORD, 0).await.json(200);
    stack.until_sql(claimed, "1").await;
    stack.kill_server();
    stack.serve(&[]).await;
    let file = stack.api.settled(&file).await;
    assert!(status(&file) == "interrupted" && file["message"].as_str().unwrap().contains("again"), "{file}");

    let other = stack.api.scanned(packed("zip -P sesame $OUT first", b"")).await;
    assert_eq!(outcome(&unlocked(&stack, &other, PASSWORD).await), "clean");
}

#[tokio::test]
async fn slow_key_derivation_is_cut_off_while_another_tenant_goes_on() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.set("SCAN_CONCURRENCY", 2);
    let stack = stack.running().await;
    let other = stack.api.with_key(&stack.trusting_tenant("other").await);
    let bytes = slow();
    let files = [stack.api.scanned(&bytes).await, stack.api.scanned(&bytes).await];
    for file in &files {
        give(&stack.api_as("caseworker"), file, PASSWORD, 0).await.json(200);
    }

    let file = other.scanned(packed("zip -P sesame $OUT first", b"")).await;
    let staff = other.acting_as(&stack.issuer.token("other", "caseworker").unwrap());
    assert_eq!(outcome(&give(&staff, &file, PASSWORD, 60).await.json(200)), "clean");
    assert_eq!(status(&stack.api.show(&files[0]).await), "running");
    assert_eq!(status(&stack.api.settled(&files[0]).await), "limits_exceeded");
}
