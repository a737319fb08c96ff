//! The binary alone, on exports that 0.1.0's own functions made of its frozen installation.

use std::path::Path;
use std::process::Command;

fn audit(family: &str, export: &Path) -> (Option<i32>, String) {
    let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/releases/0.1.0");
    let mut command = Command::new(env!("CARGO_BIN_EXE_lazaretto-audit"));
    command.env("LAZARETTO_ANCHORS", frozen.join("anchors")).arg(export);
    let output = command.arg("--pin").arg(frozen.join(format!("{family}.pin"))).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn an_export_passes_until_one_event_is_changed() {
    for family in ["files", "audit"] {
        let export = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/0.1.0-{family}.ndjson"));
        let (code, report) = audit(family, &export);
        assert!(code == Some(0) && report.contains("PASSED") && !report.contains(" 0 proven"), "{report}");

        let changed = tempfile::NamedTempFile::new().unwrap();
        let text = std::fs::read_to_string(export).unwrap();
        std::fs::write(&changed, text.replacen(r#""tenant":"default""#, r#""tenant":"another""#, 1)).unwrap();
        let (code, report) = audit(family, changed.path());
        assert!(code == Some(1) && report.contains("wrong_hash"), "{report}");
    }
}
