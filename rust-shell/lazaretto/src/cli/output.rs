//! Tables for people and JSON for programs.

use std::io::{Result, Write, stdout};

use comfy_table::Table;
use comfy_table::presets::NOTHING;
use lazaretto_audit::output::printable;
pub use lazaretto_audit::output::{byte_progress, complain, draft_beside, json, line, save_line};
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

pub fn more(cursor: impl std::fmt::Display) {
    eprintln!("There are more: add --cursor {cursor}");
}
