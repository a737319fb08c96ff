//! Rebuilds the binary when an embedded file changes, appears or goes.

fn main() {
    for folder in ["migrations", "functions", "sql", "infra/clamd"] {
        println!("cargo::rerun-if-changed=../{folder}");
    }
}
