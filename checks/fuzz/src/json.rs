//! A second reading of valid JSON, which builds no tree and so can lose nothing.

use std::collections::HashSet;

pub fn is_valid(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

pub fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.trim_ascii_start().bytes().next() {
        text = text.trim_ascii_start();
        let length = match first {
            b'"' => {
                let mut at = 1;
                while text.as_bytes()[at] != b'"' {
                    at += if text.as_bytes()[at] == b'\\' { 2 } else { 1 };
                }
                at + 1
            }
            b'{' | b'}' | b'[' | b']' | b':' | b',' => 1,
            _ => text.find(|letter: char| "\"{}[]:, \t\r\n".contains(letter)).unwrap_or(text.len()),
        };
        tokens.push(&text[..length]);
        text = &text[length..];
    }
    tokens
}

pub fn is_number(token: &str) -> bool {
    token.starts_with(|first: char| first == '-' || first.is_ascii_digit())
}

/// None for a string with half a surrogate pair.
pub fn string(token: &str) -> Option<String> {
    serde_json::from_str(token).ok()
}

/// Whether no key repeats, all strings and numbers can be held, and it nests less than serde_json's 128 levels.
pub fn is_storable(text: &str) -> bool {
    let (tokens, mut open) = (tokens(text), Vec::new());
    tokens.iter().enumerate().all(|(at, token)| match *token {
        "{" | "[" => {
            open.push(HashSet::new());
            open.len() < 128
        }
        "}" | "]" => open.pop().is_some(),
        _ if token.starts_with('"') => string(token).is_some_and(|string| {
            !string.contains('\0') && (tokens.get(at + 1) != Some(&":") || open.last_mut().unwrap().insert(string))
        }),
        _ => !is_number(token) || token.parse::<f64>().unwrap().is_finite(),
    })
}

/// A number's exact magnitude, as digits and a power of ten.
pub fn decimal(number: &str) -> (String, i128) {
    let (mantissa, power) = number.trim_start_matches('-').split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = mantissa.trim_start_matches('-').split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{}{fraction}", whole.trim_start_matches('-'));
    let zeros = digits.len() - digits.trim_end_matches('0').len();
    match digits.trim_matches('0') {
        "" => (String::new(), 0),
        digits => {
            let power = i128::from(power.parse().unwrap_or(i64::MAX));
            (digits.to_owned(), power + zeros as i128 - fraction.len() as i128)
        }
    }
}

/// All that a text says, whatever the order of its keys and the spelling of its strings and numbers.
pub fn content(text: &str) -> Vec<String> {
    let spell = |token: &str| match string(token) {
        Some(string) => format!("{string:?}"),
        None if is_number(token) => (token.parse::<f64>().unwrap() + 0.0).to_string(),
        None => token.to_owned(),
    };
    let mut content: Vec<String> = tokens(text).into_iter().map(spell).collect();
    content.sort();
    content
}
