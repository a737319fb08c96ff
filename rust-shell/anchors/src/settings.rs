//! Reads settings from a flat TOML file, each overridden by `LAZARETTO_<KEY>` or by the file in `LAZARETTO_<KEY>_FILE`.

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;

use url::Url;

use crate::Misconfigured;

pub const WEB_URL: &str = "an http:// or https:// URL";

/// Errors name the key and what it should hold, never the value, which may be a secret.
#[derive(Default)]
pub struct Source {
    file: BTreeMap<String, String>,
    variables: BTreeMap<String, String>,
}

impl Source {
    pub fn new(file: Option<&Path>, variables: impl Iterator<Item = (String, String)>) -> Result<Self, Misconfigured> {
        let variables = variables
            .filter(|(_, value)| !value.is_empty())
            .filter_map(|(name, value)| Some((name.strip_prefix("LAZARETTO_")?.to_lowercase(), value)))
            .collect();
        Ok(Self { file: file.map(read_file).transpose()?.unwrap_or_default(), variables })
    }

    pub fn take<T: FromStr>(&mut self, key: &str, expected: &str) -> Result<Option<T>, Misconfigured> {
        self.take_with(key, expected, |text| text.parse().ok())
    }

    pub fn take_with<T>(
        &mut self,
        key: &str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, Misconfigured> {
        let from_file = self.file.remove(key);
        let text = self.take_variable(key)?.or(from_file);
        text.map(|text| parse(&text).ok_or_else(|| Misconfigured(format!("{} must be {expected}", named(key)))))
            .transpose()
    }

    fn take_variable(&mut self, key: &str) -> Result<Option<String>, Misconfigured> {
        let name = format!("LAZARETTO_{}", key.to_uppercase());
        match (self.variables.remove(key), self.variables.remove(&format!("{key}_file"))) {
            (Some(_), Some(_)) => Err(Misconfigured(format!("{name} and {name}_FILE are both set"))),
            (None, Some(path)) => read_line(&path, &name).map(Some),
            (value, None) => Ok(value),
        }
    }

    /// Refuses keys of the file that nothing has taken. Stray variables pass: orchestrators inject their own.
    pub fn finish(self) -> Result<(), Misconfigured> {
        match self.file.into_keys().next() {
            Some(key) => Err(Misconfigured(format!("`{key}` in the configuration file is not a setting"))),
            None => Ok(()),
        }
    }
}

pub fn variables() -> impl Iterator<Item = (String, String)> {
    std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
}

pub fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

pub fn missing(key: &str) -> Misconfigured {
    Misconfigured(format!("{} is not set", named(key)))
}

fn named(key: &str) -> String {
    format!("`{key}` (LAZARETTO_{})", key.to_uppercase())
}

/// The path is not shown either, because a secret may have been put in its place.
fn read_line(path: &str, name: &str) -> Result<String, Misconfigured> {
    let text = std::fs::read_to_string(path)
        .map_err(|error| Misconfigured(format!("cannot read the file in {name}_FILE: {error}")))?;
    // An empty file must not pass for an unset key. Nor may a PEM key pass for `signing_key`, a path that errors show.
    match text.trim_end_matches(['\r', '\n']) {
        line if !line.is_empty() && !line.contains('\n') => Ok(line.to_owned()),
        _ => Err(Misconfigured(format!("the file in {name}_FILE must hold one line: the value of {name}"))),
    }
}

fn read_file(path: &Path) -> Result<BTreeMap<String, String>, Misconfigured> {
    let shown = path.display();
    let text = std::fs::read_to_string(path).map_err(|error| Misconfigured(format!("cannot read {shown}: {error}")))?;
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
        Misconfigured(format!("{shown} is not valid TOML at line {line}: {}", error.message()))
    })?;
    Ok(table.into_iter().map(|(key, value)| (key, as_text(value))).collect())
}

/// A list reads as it would in a variable, with commas.
fn as_text(value: toml::Value) -> String {
    match value {
        toml::Value::String(text) => text,
        toml::Value::Array(items) => items.into_iter().map(as_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}
