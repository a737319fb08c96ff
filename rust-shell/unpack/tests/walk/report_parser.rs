//! The report comes from a process that has parsed hostile bytes.

use bytes::BytesMut;
use lazaretto_unpack::{Event, Fault, Limits, ReportParser};
use serde_json::{Value, json};

use crate::report::LIMITS;

fn frame(tag: u8, body: &[u8]) -> Vec<u8> {
    [&[tag][..], &(body.len() as u32).to_le_bytes(), body].concat()
}

fn part(changes: Value) -> Vec<u8> {
    let mut part = json!({
        "path": "a", "size_bytes": 3, "traits": [], "opaque": false, "listed": true, "unlocked": false, "depth": 1
    });
    part.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    frame(b'P', part.to_string().as_bytes())
}

fn done() -> Vec<u8> {
    let summary = json!({
        "media_type": "text/plain", "traits": [], "opaque": false, "unlocked": false, "wrong_password": false
    });
    frame(b'D', summary.to_string().as_bytes())
}

/// Feeds the parser byte by byte.
fn parse(report: &[u8]) -> Result<Vec<Event>, Fault> {
    let mut parser = ReportParser::new(Limits { parts: 2, depth: 3, bytes: 10, ..LIMITS }, 10);
    let (mut buffer, mut events) = (BytesMut::new(), Vec::new());
    for &byte in report {
        buffer.extend([byte]);
        events.extend(parser.parse(&mut buffer)?);
    }
    Ok(events)
}

#[test]
fn only_a_whole_report_is_done() {
    let report = [frame(b'B', b"abc"), part(json!({})), done()].concat();
    assert!(matches!(parse(&report).unwrap()[..], [Event::Bytes(_), Event::Part(_), Event::Done(_)]));
    assert_eq!(parse(&report[..report.len() - 1]).unwrap().len(), 2);
}

#[test]
fn a_report_that_breaks_a_rule_is_refused() {
    let reports = [
        b"B\xff\xff\xff\xff".to_vec(),
        frame(b'?', b"{}"),
        frame(b'P', b"[[["),
        frame(b'B', b""),
        frame(b'B', &[0; 5000]),
        [frame(b'B', b"ab"), part(json!({}))].concat(),
        [frame(b'B', b"abc"), done()].concat(),
        part(json!({})).repeat(7),
        part(json!({"path": "a\0b"})),
        part(json!({"path": "a".repeat(1025)})),
        part(json!({"depth": 0})),
        part(json!({"depth": 5})),
        part(json!({"size_bytes": u64::MAX})),
        part(json!({"sha256": "abc"})),
        part(json!({"media_type": "text/html\r\nHeader: value"})),
        part(json!({"media_type": "text/html;charset=x"})),
        part(json!({"media_type": "Text/plain"})),
        part(json!({"media_type": "text/"})),
        part(json!({"traits": ["macros", "macros"]})),
        part(json!({"unread": "clean"})),
    ];
    for report in reports {
        assert!(matches!(parse(&report), Err(Fault::BadReport(_))), "{}", report.escape_ascii());
    }
}
