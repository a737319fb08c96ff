//! The manual is true to the code: its table of errors, its links and its shell examples.

mod links;
mod shell;

use std::collections::BTreeSet;

use lazaretto::api::refusals::REFUSALS;

use crate::support::manual::{read, root};

#[test]
fn every_sqlstate_is_documented_with_its_status_and_code() {
    let manual = read("docs/reference/errors.md");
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
