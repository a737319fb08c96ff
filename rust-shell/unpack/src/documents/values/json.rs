//! The strings of JSON.

use super::source::Source;
use super::{Values, is_file_name};
use crate::documents::encodings::number;

const LONGEST_NAME: usize = 255;

pub struct Json<'a, 'b> {
    source: &'a mut Source<'b>,
    in_string: bool,
    /// How the last string began. What follows it tells whether it was a key.
    string: Vec<u8>,
    key: Vec<u8>,
    file_name: Vec<u8>,
}

impl<'a, 'b> Json<'a, 'b> {
    pub fn new(source: &'a mut Source<'b>) -> Self {
        Self { source, in_string: false, string: Vec::new(), key: Vec::new(), file_name: Vec::new() }
    }

    /// The character that follows a backslash. Any that cannot be part of base64 may come out as another such.
    fn escape(&mut self) -> Option<u8> {
        Some(match self.source.byte()? {
            b'n' | b'r' | b't' | b'f' => b'\n',
            b'u' => {
                let digits = [self.source.byte()?, self.source.byte()?, self.source.byte()?, self.source.byte()?];
                number(&digits, 16).and_then(|code| u8::try_from(code).ok()).filter(u8::is_ascii).unwrap_or(b'?')
            }
            b'b' => b'?',
            other => other,
        })
    }
}

impl Values for Json<'_, '_> {
    fn next_value(&mut self) -> bool {
        while let Some(byte) = self.source.byte() {
            match byte {
                b'"' => {
                    self.string.clear();
                    self.in_string = true;
                    return true;
                }
                // A quote in a comment starts no string.
                b'/' if self.source.eat(b"*") => self.source.skip_past(b"*/"),
                b'/' if self.source.eat(b"/") => self.source.skip_past(b"\n"),
                b'#' => self.source.skip_past(b"\n"),
                b':' => self.key = std::mem::take(&mut self.string),
                b',' if is_file_name(&self.key) => {
                    self.file_name = std::mem::take(&mut self.string);
                    self.key.clear();
                }
                b'{' | b'}' => self.file_name.clear(),
                _ => {}
            }
        }
        false
    }

    #[inline]
    fn next_char(&mut self) -> Option<u8> {
        let byte = match self.in_string.then(|| self.source.byte())?? {
            b'"' => {
                self.in_string = false;
                return None;
            }
            b'\\' => self.escape()?,
            byte => byte,
        };
        if self.string.len() < LONGEST_NAME {
            self.string.push(byte);
        }
        Some(byte)
    }

    fn name(&self) -> &[u8] {
        if self.key.is_empty() { b"value" } else { &self.key }
    }

    /// Any short word beside a file name could be base64, so the name goes only to a value of some length.
    fn file_name(&self) -> &[u8] {
        if self.string.len() >= super::SHORTEST { &self.file_name } else { b"" }
    }
}
