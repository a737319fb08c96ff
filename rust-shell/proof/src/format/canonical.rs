//! RFC 8785. Doubles are left to a library; the rest is written in place, because the verifier does it for every row.

use serde_json::Value;

pub fn canonical(value: &Value) -> String {
    let mut text = Vec::new();
    write_value(&mut text, value);
    String::from_utf8(text).expect("JSON is UTF-8")
}

pub fn write_value(text: &mut Vec<u8>, value: &Value) {
    match value {
        Value::String(string) => write_string(text, string),
        Value::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_unstable_by(|(a, _), (b, _)| a.encode_utf16().cmp(b.encode_utf16()));
            text.push(b'{');
            for (index, (key, member)) in members.into_iter().enumerate() {
                if index > 0 {
                    text.push(b',');
                }
                write_string(text, key);
                text.push(b':');
                write_value(text, member);
            }
            text.push(b'}');
        }
        Value::Array(items) => {
            text.push(b'[');
            for (index, item) in items.iter().enumerate() {
                if index > 0 {
                    text.push(b',');
                }
                write_value(text, item);
            }
            text.push(b']');
        }
        Value::Number(number) if number.as_i64().is_none_or(|integer| integer.unsigned_abs() > super::MAX_SAFE) => {
            serde_json_canonicalizer::to_writer(number, text).expect("a JSON number is finite");
        }
        plain => serde_json::to_writer(text, plain).expect("a vector takes any bytes"),
    }
}

pub fn write_string(text: &mut Vec<u8>, string: &str) {
    serde_json::to_writer(text, string).expect("a vector takes any bytes");
}
