//! The request headers of tus.

use aws_lc_rs::digest::{Context, SHA1_FOR_LEGACY_USE_ONLY, SHA256};
use axum::http::HeaderMap;
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::api::Problem;
use crate::api::extract::{META, text_header};
use crate::api::headers::{byte_count, own_name};
use crate::db::quarantine::uploads::Declared;

const LONGEST_METADATA: usize = 8192;

pub fn number(headers: &HeaderMap, name: &str) -> Result<i64, Problem> {
    let number = text_header(headers, name)?.and_then(|text| byte_count(text)?.try_into().ok());
    number.ok_or_else(|| Problem::invalid_parameter(format!("The header {name} must be a number of bytes.")))
}

/// Clients differ in what they call a name and a type. Keys that we do not know are the client's own business.
pub fn declared(metadata: &str) -> Result<Declared, Problem> {
    if metadata.len() > LONGEST_METADATA {
        return Err(Problem::invalid_parameter("Upload-Metadata is longer than 8 KiB."));
    }
    let mut declared = Declared::default();
    for pair in metadata.split(',').map(str::trim) {
        let (key, encoded) = pair.split_once(' ').unwrap_or((pair, ""));
        let mut pair = None;
        let label = match key {
            "filename" | "name" => &mut declared.name,
            "filetype" | "type" => &mut declared.r#type,
            "folder" => &mut declared.folder,
            "sha256" => &mut declared.sha256,
            _ if key.starts_with(META) => &mut pair,
            _ => continue,
        };
        let value = BASE64_STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let value = value
            .ok_or_else(|| Problem::invalid_parameter(format!("In Upload-Metadata, {key} is not base64 of UTF-8.")))?;
        *label = (!value.is_empty()).then_some(value).or(label.take());
        declared.metadata.extend(key.strip_prefix(META).map(str::to_owned).zip(pair));
    }
    declared.name = declared.name.as_deref().and_then(own_name);
    Ok(declared)
}

pub struct Checksum {
    pub running: Context,
    expected: Vec<u8>,
}

impl Checksum {
    pub fn read(headers: &HeaderMap) -> Result<Option<Self>, Problem> {
        let parse = |text: &str| {
            let (algorithm, encoded) = text.split_once(' ')?;
            let algorithm = match algorithm {
                "sha1" => &SHA1_FOR_LEGACY_USE_ONLY,
                "sha256" => &SHA256,
                _ => return None,
            };
            Some(Self { running: Context::new(algorithm), expected: BASE64_STANDARD.decode(encoded).ok()? })
        };
        let invalid = || Problem::invalid_parameter("Upload-Checksum must be sha1 or sha256, a space, and base64.");
        text_header(headers, "upload-checksum")?.map(|text| parse(text).ok_or_else(invalid)).transpose()
    }

    pub fn holds(&self) -> bool {
        self.running.clone().finish().as_ref() == self.expected
    }
}
