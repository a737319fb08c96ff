//! The shape of the source that the architecture page promises. Cargo rules out circles between crates.

use std::path::Path;
use std::process::Command;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

/// The text of each file of a top-level module.
fn texts_of(module: &str) -> Vec<(String, String)> {
    let files = walkdir::WalkDir::new(SOURCE).into_iter().map(|entry| entry.unwrap().into_path());
    let in_module = |file: &Path| file.strip_prefix(SOURCE).unwrap().with_extension("").starts_with(module);
    let files = files.filter(|file| file.is_file() && in_module(file));
    let texts: Vec<_> =
        files.map(|file| (file.display().to_string(), std::fs::read_to_string(file).unwrap())).collect();
    assert!(!texts.is_empty(), "{module} has no files");
    texts
}

fn modules() -> Vec<String> {
    let listed = texts_of("lib").remove(0).1;
    listed.lines().filter_map(|line| Some(line.strip_prefix("pub mod ")?.strip_suffix(';')?.to_owned())).collect()
}

#[test]
fn a_module_uses_only_those_listed_before_it() {
    let modules = modules();
    assert_eq!((modules.first().unwrap().as_str(), modules.last().unwrap().as_str()), ("config", "cli"));
    for (place, module) in modules.iter().enumerate() {
        for (file, text) in texts_of(module) {
            for path in text.split("crate::").skip(1) {
                let names = path.strip_prefix('{').and_then(|group| group.split(';').next());
                let first = path.split(|letter: char| !letter.is_alphanumeric()).next().unwrap();
                for name in names.unwrap_or(first).split(|letter: char| !letter.is_alphanumeric()) {
                    assert!(!modules[place + 1..].iter().any(|later| later == name), "{file} uses {name}");
                }
            }
        }
    }
}

#[test]
fn only_db_sends_sql() {
    for (file, text) in modules().iter().filter(|module| *module != "db").flat_map(|module| texts_of(module)) {
        assert!(["sqlx::query", "raw_sql", "Executor"].iter().all(|sign| !text.contains(sign)), "{file}");
    }
}

#[test]
fn the_auditor_has_no_database_driver_and_no_server() {
    let mut tree = Command::new(env!("CARGO"));
    tree.args(["tree", "--offline", "--package", "lazaretto-audit", "--edges", "normal", "--prefix", "none"]);
    let tree = String::from_utf8(tree.output().unwrap().stdout).unwrap();
    let has = |name: &str| tree.lines().any(|line| line.starts_with(&format!("{name} v")));
    assert!(has("lazaretto-proof") && !has("sqlx-core") && !has("axum") && !has("lazaretto"), "{tree}");
}
