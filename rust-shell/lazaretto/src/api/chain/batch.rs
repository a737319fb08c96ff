//! Cuts a request body into events: one, an array, or one after another as in NDJSON.
//!
//! The rules for events are in SQL. Only what PostgreSQL would never see is checked here: where each event starts,
//! and keys that appear twice.

use lazaretto_proof::format::UniqueKeys;
use serde::Deserializer;
use serde::de::{SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_path_to_error::Segment;

/// The most that policy can allow. It keeps a body of tiny values from costing more than its size suggests.
const MOST_EVENTS: usize = 100_000;

pub struct Batch<'a> {
    body: &'a str,
    /// Each event as it was sent, so that no number passes through a double on its way.
    pub events: Vec<&'a str>,
}

#[derive(Debug, PartialEq)]
pub struct BadInput {
    pub line: usize,
    /// A JSON Pointer into the event.
    pub path: String,
    pub problem: String,
}

impl<'a> Batch<'a> {
    pub fn split(body: &'a [u8]) -> Result<Self, BadInput> {
        let body = std::str::from_utf8(body).map_err(|error| BadInput {
            line: line_at(body, error.valid_up_to()),
            path: String::new(),
            problem: "the text is not UTF-8".into(),
        })?;
        let mut batch = Self { body: body.trim_start_matches('\u{feff}'), events: Vec::new() };

        let mut values = serde_json::Deserializer::from_str(batch.body).into_iter::<&RawValue>();
        while let Some(value) = values.next() {
            match value.map(RawValue::get) {
                Ok(array) if array.starts_with('[') => {
                    let mut array = serde_json::Deserializer::from_str(array);
                    array.deserialize_seq(Items(&mut batch.events)).expect("it has been parsed once");
                }
                Ok(event) => batch.events.push(event),
                Err(error) => return Err(batch.syntax_error(batch.body[values.byte_offset()..].trim_start(), &error)),
            }
            if let Some(line) = batch.line_of(MOST_EVENTS + 1) {
                return Err(BadInput { line, path: String::new(), problem: "there are too many events".into() });
            }
        }
        if batch.body.trim().is_empty() {
            return Err(BadInput { line: 1, path: String::new(), problem: "there is no event".into() });
        }
        batch.events.iter().try_for_each(|event| batch.check(event))?;
        Ok(batch)
    }

    /// The line on which an event starts. Both count from 1.
    pub fn line_of(&self, index: usize) -> Option<usize> {
        self.events.get(index.checked_sub(1)?).map(|event| self.line_of_text(event))
    }

    fn line_of_text(&self, part_of_body: &str) -> usize {
        line_at(self.body.as_bytes(), part_of_body.as_ptr().addr() - self.body.as_ptr().addr())
    }

    fn syntax_error(&self, rest: &str, error: &serde_json::Error) -> BadInput {
        // An NDJSON line that is cut short is noticed only on the next, so it is tried alone first.
        let first_line = rest.lines().next().unwrap_or_default();
        let is_ndjson = rest[first_line.len()..].trim_start().starts_with('{') && rest.starts_with('{');
        self.check(if is_ndjson { first_line } else { rest }).err().unwrap_or_else(|| BadInput {
            line: error.line(),
            path: String::new(),
            problem: without_position(error),
        })
    }

    fn check(&self, event: &str) -> Result<(), BadInput> {
        if serde_json::from_str::<UniqueKeys>(event).is_ok() {
            return Ok(());
        }
        // Tracking the path is slow, so only an event that has failed is read that way.
        let Err(error) =
            serde_path_to_error::deserialize::<_, UniqueKeys>(&mut serde_json::Deserializer::from_str(event))
        else {
            return Ok(());
        };
        let step = |segment: &Segment| match segment {
            Segment::Seq { index } => format!("/{index}"),
            Segment::Map { key } => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
            _ => String::new(),
        };
        Err(BadInput {
            line: self.line_of_text(event) + error.inner().line().saturating_sub(1),
            path: error.path().iter().map(step).collect(),
            problem: without_position(error.inner()),
        })
    }
}

fn line_at(body: &[u8], offset: usize) -> usize {
    1 + body[..offset].iter().filter(|byte| **byte == b'\n').count()
}

fn without_position(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let problem = text.rsplit_once(" at line ").map_or(&*text, |(problem, _)| problem);
    if error.is_data() { problem.to_owned() } else { format!("the JSON cannot be read: {problem}") }
}

/// Adds an array's items to the events, until those are too many.
struct Items<'e, 'a>(&'e mut Vec<&'a str>);

impl<'a> Visitor<'a> for Items<'_, 'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element::<&RawValue>()? {
            if self.0.len() <= MOST_EVENTS {
                self.0.push(item.get());
            }
        }
        Ok(())
    }
}
