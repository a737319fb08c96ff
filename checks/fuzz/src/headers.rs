//! Headers and query strings, against their grammars.

use axum::extract::FromRequestParts;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Request, header};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::executor::block_on;
use lazaretto::api::extract::{IfMatch, Params, Wait};
use lazaretto::api::headers::{Wanted, disposition, own_name, wanted};
use lazaretto::api::tus::headers::{Checksum, declared, number};
use percent_encoding::percent_decode_str;
use sha2::{Digest, Sha256};

fn only(name: &'static str, value: &[u8]) -> Option<HeaderMap> {
    Some(HeaderMap::from_iter([(HeaderName::from_static(name), HeaderValue::from_bytes(value).ok()?)]))
}

/// `1*DIGIT`, of any length.
fn digits(text: &str) -> Option<u128> {
    let add = |sum: u128, digit: char| Some(sum.saturating_mul(10).saturating_add(digit.to_digit(10)?.into()));
    text.chars().try_fold(0, add).filter(|_| !text.is_empty())
}

/// The input as `Range`, as `If-Match`, and as a file's name.
pub fn download(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    file_name(&text);
    let Some(mut headers) = only("range", input) else { return };
    for size in [1, 100, u64::from(u32::MAX)] {
        assert_eq!(wanted(&headers, size, "\"a\""), by_rfc_9110(&text, size).unwrap_or(Wanted::Whole), "of {size}");
    }
    headers.insert(header::IF_RANGE, HeaderValue::from_static("\"b\""));
    assert_eq!(wanted(&headers, 100, "\"a\""), Wanted::Whole);

    let (mut parts, ()) = Request::builder().header(header::IF_MATCH, input).body(()).unwrap().into_parts();
    let read = block_on(IfMatch::from_request_parts(&mut parts, &())).ok().map(|IfMatch(revision)| revision);
    assert_eq!(read == Some(None), text == "*", "a condition never falls away");
    if let Some(Some(revision)) = read {
        let number = text.trim_matches(|letter: char| !letter.is_ascii_digit());
        assert_eq!(digits(number), Some(revision.unsigned_abs().into()));
    }
    let quoted = text.strip_prefix('"').and_then(|rest| digits(rest.strip_suffix('"')?)?.try_into().ok());
    assert!(quoted.is_none() || read == Some(quoted));
}

fn by_rfc_9110(range: &str, size: u64) -> Option<Wanted> {
    let (first, last) = range.strip_prefix("bytes=")?.trim_matches([' ', '\t']).split_once('-')?;
    // Every number past 64 bits lies beyond every file, so they count as one.
    let (position, end) = (|text| Some(digits(text)?.min(u64::MAX.into())), u128::from(size));
    let (first, after) = match (first, last) {
        ("", length) => (end - position(length)?.min(end), end),
        (first, "") => (position(first)?, end),
        (first, last) if position(first)? > position(last)? => return None,
        (first, last) => (position(first)?, end.min(position(last)? + 1)),
    };
    Some(if first < end { Wanted::Part(first as u64..after as u64) } else { Wanted::Unsatisfiable })
}

fn file_name(name: &str) {
    let value = disposition(name, "text/html", true);
    assert!(value.bytes().all(|byte| (b' '..=b'~').contains(&byte)));
    let parts: Vec<&str> = value.split(';').collect();
    let ["attachment", likeness, exact] = parts[..] else { panic!("{value}") };
    let likeness = likeness.strip_prefix(" filename=\"").unwrap().strip_suffix('"').unwrap();
    assert!(!likeness.contains(['"', '\\', '/', '%']) && likeness.len() == name.chars().count());
    let exact = exact.strip_prefix(" filename*=UTF-8''").unwrap();
    assert!(!exact.contains([' ', '"', '\'', '*', ',']));
    assert_eq!(percent_decode_str(exact).decode_utf8().unwrap(), name);
}

/// The input as each header of tus, and as what they describe.
pub fn tus(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    if let Ok(labels) = declared(&text) {
        assert!(labels.name.is_none_or(|name| !name.is_empty() && !name.contains(['/', '\\'])));
        for value in [labels.folder, labels.r#type, labels.sha256].into_iter().flatten() {
            assert!(!value.is_empty() && text.contains(&format!(" {}", BASE64_STANDARD.encode(value))));
        }
    }
    let encoded = BASE64_STANDARD.encode(input);
    let name = declared(&format!("theirs,filename {encoded}, filetype")).ok().map(|labels| labels.name);
    assert_eq!(name, str::from_utf8(input).ok().map(own_name));

    let holds = |value: &[u8], body: &[u8]| {
        let mut checksum = Checksum::read(&only("upload-checksum", value)?).ok()?.expect("a checksum never falls away");
        checksum.running.update(body);
        Some(checksum.holds())
    };
    let right = format!("sha256 {}", BASE64_STANDARD.encode(Sha256::digest(input)));
    assert_eq!([holds(right.as_bytes(), input), holds(right.as_bytes(), b"\xffother")], [Some(true), Some(false)]);
    assert_ne!(holds(input, input), Some(true));

    if let Some(headers) = only("upload-offset", input) {
        assert_eq!(number(&headers, "upload-offset").ok(), digits(&text).and_then(|number| number.try_into().ok()));
    }
}

#[derive(serde::Deserialize)]
struct Query {
    name: Option<String>,
    folder: Option<String>,
    wait: Option<Wait>,
}

pub fn query(input: &[u8]) {
    let Ok(request) = Request::builder().uri([b"/v1/files?", input].concat()).body(()) else { return };
    let (mut parts, ()) = request.into_parts();
    let pairs: Vec<_> = url::form_urlencoded::parse(parts.uri.query().unwrap().as_bytes()).into_owned().collect();
    let query = match block_on(Params::<Query>::from_request_parts(&mut parts, &())) {
        Ok(Params(query)) => query,
        Err(problem) => return assert_eq!(problem.code(), "invalid_parameter"),
    };
    let given = |name: &'static str| pairs.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.clone());
    assert_eq!(query.name.filter(|name| !name.is_empty()), given("name").find(|value| !value.is_empty()));
    assert_eq!(query.folder, given("folder").next(), "this filter never falls away");
    let seconds = given("wait").find(|value| !value.is_empty()).map(|value| value.parse::<f64>().unwrap().min(60.0));
    let read = query.wait.map(|Wait(time)| time.as_secs_f64());
    assert!(read.is_some() == seconds.is_some() && read.zip(seconds).is_none_or(|(a, b)| (a - b).abs() < 1e-6));
}
