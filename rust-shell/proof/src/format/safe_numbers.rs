//! Finds numbers that a double cannot hold exactly. It reads the text, because parsing would round them.

use serde_json::Value;

use super::MAX_SAFE;

/// Whether valid JSON text holds a number that would hash like another.
pub fn has_unsafe_number(json: &str) -> bool {
    let bytes = json.as_bytes();
    let (mut at, mut in_string) = (0, false);
    while at < bytes.len() {
        match bytes[at] {
            b'"' => in_string = !in_string,
            b'\\' => at += 1,
            b'0'..=b'9' if !in_string => {
                let rest = &json[at..];
                let number = rest.split([',', ']', '}', ' ', '\t', '\r', '\n']).next().unwrap_or(rest);
                if !is_safe(number) {
                    return true;
                }
                at += number.len() - 1;
            }
            _ => {}
        }
        at += 1;
    }
    false
}

fn is_safe(number: &str) -> bool {
    if number.len() <= 15 && !number.contains(['e', 'E']) {
        return true;
    }
    // Both spellings give the same double, so if their digits agree, so do their values.
    number.parse::<f64>().is_ok_and(|double| {
        double <= MAX_SAFE as f64
            && significant_digits(&super::canonical(&Value::from(double))) == significant_digits(number)
    })
}

fn significant_digits(number: &str) -> String {
    number.split(['e', 'E']).next().unwrap_or(number).replace('.', "").trim_matches('0').to_owned()
}
