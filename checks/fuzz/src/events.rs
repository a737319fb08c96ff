//! An event from the request's body to the text that is hashed.

use lazaretto::api::chain::batch::Batch;
use lazaretto_proof::format::{canonical, has_unsafe_number, parse};
use serde_json::value::RawValue;

use crate::json;

/// The events of a body that is all JSON.
fn events_in(body: &[u8]) -> Option<Vec<&str>> {
    let text = str::from_utf8(body).ok()?.trim_start_matches('\u{feff}');
    let mut events = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let value = value.ok()?;
        events.extend(serde_json::from_str(value.get()).unwrap_or(vec![value]).into_iter().map(RawValue::get));
    }
    (!text.trim().is_empty()).then_some(events)
}

pub fn intake(body: &[u8]) {
    let expected = events_in(body).filter(|events| events.iter().all(|event| json::is_storable(event)));
    let lines: Vec<&[u8]> = body.split(|byte| *byte == b'\n').collect();
    match Batch::split(body) {
        Ok(batch) => {
            assert_eq!(Some(&batch.events), expected.as_ref());
            for (event, index) in batch.events.iter().zip(1..) {
                let line = String::from_utf8_lossy(lines[batch.line_of(index).unwrap() - 1]);
                assert!(line.contains(event.split('\n').next().unwrap()), "event {index} starts on its line");
            }
        }
        Err(refusal) => {
            assert_eq!(expected, None, "{refusal:?}");
            assert!((1..=lines.len()).contains(&refusal.line), "{refusal:?}");
            assert!(refusal.path.is_empty() || refusal.path.starts_with('/'), "{refusal:?}");
        }
    }
}

/// As `docs/chain-format.md` defines it.
fn passes_the_fence(number: &str) -> bool {
    let double: f64 = number.parse().unwrap();
    double.abs() < 2f64.powi(53)
        && json::decimal(number) == json::decimal(&serde_json_canonicalizer::to_string(&double).unwrap())
}

pub fn canonical_json(input: &[u8]) {
    let Some(text) = str::from_utf8(input).ok().filter(|text| json::is_valid(text)) else {
        // The fence sees a row before any parser has.
        has_unsafe_number(&String::from_utf8_lossy(input));
        return;
    };
    let all_pass = json::tokens(text).into_iter().filter(|token| json::is_number(token)).all(passes_the_fence);
    assert_eq!(has_unsafe_number(text), !all_pass);
    if !json::is_storable(text) {
        return;
    }

    let value = parse(text).expect("what can be stored can be verified");
    let hashed = canonical(&value);
    assert_eq!(json::content(&hashed), json::content(text), "all of it is hashed, and nothing else");
    assert_eq!(hashed, serde_json_canonicalizer::to_string(&value).unwrap());
    assert_eq!(canonical(&parse(&hashed).unwrap()), hashed);
}
