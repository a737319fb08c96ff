//! A line of clamd's means something only if writing that meaning out gives the line again.

use chrono::{DateTime, Datelike, Local};
use lazaretto_clamd::reply::{MAX_LINE, Reply, Version, unframe};

pub fn line(input: &[u8]) {
    let Some(text) = unframe(input, 7) else { return };
    assert_eq!(format!("7: {text}\0").as_bytes(), input);
    assert!(input.len() <= MAX_LINE + 1 && !text.contains(char::is_control));

    match Reply::parse(text) {
        Some(Reply::Ok) => assert_eq!(text, "stream: OK"),
        Some(Reply::Found(name)) => assert!(text == format!("stream: {name} FOUND") && !name.trim().is_empty()),
        Some(Reply::StreamLimit | Reply::Error) => assert!(text.ends_with(" ERROR")),
        None => assert!(text != "stream: OK" && !text.ends_with(" ERROR")),
    }

    let Some(Version { engine, definitions, definitions_at }) = Version::parse(text) else { return };
    assert!(text.starts_with(&format!("ClamAV {engine}")) && !engine.is_empty());
    if let Some(number) = &definitions {
        assert!(number.bytes().all(|byte| byte.is_ascii_digit()), "the definitions are {number}");
    }
    // A date is what makes a clamd fit.
    if let Some(time) = definitions_at {
        let number = definitions.expect("only numbered definitions have a date");
        let written = |time: DateTime<_>| format!("ClamAV {engine}/{number}/{}", time.format("%a %b %e %T %Y"));
        // An hour that the local clock skips is read as UTC.
        let zones = [time.with_timezone(&Local).fixed_offset(), time.fixed_offset()];
        assert!(zones.into_iter().any(|time| written(time) == text), "{text} is read as {time}");
        assert!((1..=9999).contains(&time.year()), "PostgreSQL cannot read {time}");
    }
}
