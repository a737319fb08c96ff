//! The table in `docs/reference/errors.md` is complete, and true to the code.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use lazaretto::http::refusals::REFUSALS;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

#[test]
fn every_sqlstate_is_documented_with_its_status_and_code() {
    let manual = std::fs::read_to_string(root().join("docs/reference/errors.md")).unwrap();
    for (sqlstate, status, code) in REFUSALS {
        assert!(manual.contains(&format!("| {status} | `{code}` | {sqlstate} |")), "{sqlstate} is not documented");
    }

    let mut raised = BTreeSet::new();
    for file in pgtap_runner::sql_files(&root().join("functions")) {
        let text = std::fs::read_to_string(file).unwrap();
        raised.extend(
            text.split('\'')
                .filter(|word| word.len() == 5 && ["LZ", "LC"].iter().any(|ours| word.starts_with(ours)))
                .filter(|word| !word.ends_with("000"))
                .map(str::to_owned),
        );
    }
    assert!(REFUSALS.iter().all(|(sqlstate, ..)| raised.contains(*sqlstate)), "a refusal is never raised");
    assert_eq!(
        raised.iter().filter(|sqlstate| !manual.contains(&format!("| {sqlstate} |"))).collect::<Vec<_>>(),
        [""; 0]
    );
}
