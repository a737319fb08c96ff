//! What a command writes. Users' text reaches a terminal with its control characters spelled out.

use std::io::{Result, Write, stdout};
use std::path::{Path, absolute};

use indicatif::{ProgressBar, ProgressStyle};
use lazaretto_anchors::Misconfigured;
use serde::Serialize;
use tempfile::NamedTempFile;

pub fn json(value: &impl Serialize) -> Result<()> {
    writeln!(stdout(), "{}", serde_json::to_string(value)?)
}

pub fn line(text: &str) -> Result<()> {
    writeln!(stdout(), "{}", printable(text))
}

pub fn complain(message: &str) {
    eprintln!("error: {}", message.lines().map(printable).collect::<Vec<_>>().join("\n"));
}

/// Hidden unless standard error is a terminal.
pub fn byte_progress(total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}").expect("a valid template");
    ProgressBar::new(total).with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}

pub fn printable(text: &str) -> String {
    let acts =
        |letter: char| letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|letter| if acts(letter) { letter.escape_default().to_string() } else { letter.into() }).collect()
}

/// A file that can take the place of `path` by a rename, so that `path` is never seen half written.
pub fn draft_beside(path: &Path) -> std::result::Result<NamedTempFile, Misconfigured> {
    let draft = absolute(path).and_then(|path| NamedTempFile::new_in(path.with_file_name("")));
    draft.map_err(|error| Misconfigured(format!("cannot write {}: {}", path.display(), error.kind())))
}

/// Replaces a small file durably: a crash leaves the old line or the new one.
pub fn save_line(path: &Path, line: &str) -> anyhow::Result<()> {
    let mut draft = draft_beside(path)?;
    writeln!(draft, "{line}")?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}
