//! Tables for people and JSON for programs. Users' text reaches a terminal with its control characters spelled out.

use std::io::{Result, Write, stdout};

use comfy_table::Table;
use comfy_table::presets::NOTHING;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::Value;

use super::Global;

impl Global {
    /// One line of JSON, or else a sentence.
    pub(super) fn say(&self, value: &impl Serialize, sentence: &str) -> Result<()> {
        if self.json { json(value) } else { line(sentence) }
    }

    /// `rows` is an array of objects.
    pub(super) fn table(&self, rows: &Value, columns: &[&str]) -> Result<()> {
        if self.json {
            return json(rows);
        }
        let header = columns.iter().map(|column| column.to_uppercase()).collect();
        let body = rows.as_array().into_iter().flatten().map(|row| columns.iter().map(|key| cell(&row[key])).collect());
        print(std::iter::once(header).chain(body))
    }

    /// One object, a member a line.
    pub(super) fn record(&self, value: &impl Serialize) -> Result<()> {
        if self.json {
            return json(value);
        }
        let mut rows = Vec::new();
        flatten("", &serde_json::to_value(value)?, &mut rows);
        print(rows.into_iter())
    }
}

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

fn flatten(path: &str, value: &Value, rows: &mut Vec<Vec<String>>) {
    match value {
        Value::Object(members) => {
            members.iter().for_each(|(key, member)| flatten(&format!("{path}.{key}"), member, rows))
        }
        Value::Null => {}
        other => rows.push(vec![printable(path.trim_start_matches('.')), cell(other)]),
    }
}

fn print(rows: impl Iterator<Item = Vec<String>>) -> Result<()> {
    let mut table = Table::new();
    table.load_style(NOTHING).add_rows(rows);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    writeln!(stdout(), "{}", table.trim_fmt())
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => "-".to_owned(),
        Value::String(text) => printable(text),
        Value::Array(items) if items.is_empty() => "-".to_owned(),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(","),
        other => printable(&other.to_string()),
    }
}

fn printable(text: &str) -> String {
    let acts =
        |letter: char| letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|letter| if acts(letter) { letter.escape_default().to_string() } else { letter.into() }).collect()
}

pub fn more(cursor: impl std::fmt::Display) {
    eprintln!("There are more: add --cursor {cursor}");
}
