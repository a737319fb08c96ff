//! What clamd's lines mean. Anything that is not exactly a known form is no answer at all.

use chrono::{DateTime, Datelike, Local, NaiveDateTime, Utc};
use serde::Serialize;

/// The longest line, without its terminator.
pub const MAX_LINE: usize = 512;

/// The answer to a scan. It has no `Display`, because neither it nor a signature's name may reach a log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    Ok,
    Found(String),
    StreamLimit,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Version {
    pub engine: String,
    pub definitions: Option<String>,
    pub definitions_at: Option<DateTime<Utc>>,
}

/// The text of a session's line, if it is one terminated line of UTF-8 that answers command `number`.
pub fn unframe(line: &[u8], number: u64) -> Option<&str> {
    let text = std::str::from_utf8(line.strip_suffix(b"\0")?).ok()?;
    if text.len() > MAX_LINE || text.contains(char::is_control) {
        return None;
    }
    text.strip_prefix(&format!("{number}: "))
}

impl Reply {
    pub fn parse(text: &str) -> Option<Self> {
        match text {
            "stream: OK" => Some(Self::Ok),
            "INSTREAM size limit exceeded. ERROR" => Some(Self::StreamLimit),
            _ if text.ends_with(" ERROR") => Some(Self::Error),
            _ => {
                let signature = text.strip_prefix("stream: ")?.strip_suffix(" FOUND")?;
                (!signature.trim().is_empty()).then(|| Self::Found(signature.to_owned()))
            }
        }
    }
}

impl Version {
    /// The releases on which the tests show which parts of a file clamd reaches by itself.
    pub const SUPPORTED: [&str; 2] = ["1.4", "1.5"];

    pub fn is_supported(&self) -> bool {
        self.engine.rsplit_once('.').is_some_and(|(release, _)| Self::SUPPORTED.contains(&release))
    }

    /// clamd writes the date in its own time zone without naming it. We run beside it, and assume ours.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.strip_prefix("ClamAV ")?.splitn(3, '/');
        let engine = parts.next().filter(|engine| !engine.is_empty())?.to_owned();
        let is_number = |text: &&str| text.parse::<u32>().is_ok_and(|number| number.to_string() == *text);
        let definitions = parts.next().filter(is_number).map(str::to_owned);
        let definitions_at = parts
            .next()
            .filter(|_| definitions.is_some())
            .and_then(ctime)
            .map(|date| date.and_local_timezone(Local).earliest().map_or(date.and_utc(), |local| local.to_utc()));
        Some(Self { engine, definitions, definitions_at })
    }
}

/// A date as C's `ctime` writes it. The library alone would also take other spacing, and years that SQL does not.
fn ctime(text: &str) -> Option<NaiveDateTime> {
    const FORM: &str = "%a %b %e %T %Y";
    let date = NaiveDateTime::parse_from_str(text, FORM).ok()?;
    ((1970..9999).contains(&date.year()) && date.format(FORM).to_string() == text).then_some(date)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(line: &[u8]) -> Option<Reply> {
        Reply::parse(unframe(line, 7)?)
    }

    #[test]
    fn versions() {
        let dated = Version::parse("ClamAV 1.4.6/27871/Sat Jan  2 15:35:44 2027").unwrap();
        assert_eq!((dated.engine.as_str(), dated.definitions.as_deref()), ("1.4.6", Some("27871")));
        let local = dated.definitions_at.unwrap().with_timezone(&Local);
        assert_eq!(local.naive_local().to_string(), "2027-01-02 15:35:44");
        assert_eq!(Version::parse("ClamAV 1.4.6").unwrap().definitions_at, None);
        assert_eq!(Version::parse("COMMAND UNAVAILABLE"), None);
    }

    #[test]
    fn the_length_limit_is_exact() {
        let line = |length: usize| format!("7: stream: {} FOUND\0", "x".repeat(length - 17));
        assert!(read(line(512).as_bytes()).is_some());
        assert!(read(line(513).as_bytes()).is_none());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn only_the_exact_line_is_ok(
            at in 0..=14usize,
            cut in 0..3usize,
            noise in prop::collection::vec(any::<u8>(), 0..3),
        ) {
            let exact = b"7: stream: OK\0";
            let mut line = exact.to_vec();
            line.splice(at..(at + cut).min(exact.len()), noise);
            prop_assert_eq!(read(&line) == Some(Reply::Ok), line == exact);
        }

        #[test]
        fn any_signature_comes_back_whole(name in "[!-~]([ -~]|OK|FOUND|ERROR|stream: ){0,40}") {
            prop_assert_eq!(read(format!("7: stream: {name} FOUND\0").as_bytes()), Some(Reply::Found(name)));
        }

        #[test]
        fn noise_is_never_a_verdict(noise in prop::collection::vec(any::<u8>(), 0..600)) {
            prop_assert_eq!(read(&[b"7: ", &noise[..], b"\0"].concat()), None);
        }
    }
}
