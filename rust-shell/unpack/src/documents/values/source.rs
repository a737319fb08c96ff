//! Text read byte by byte, with a look ahead. Parsers for XML and JSON hold a whole value in memory, and stop at the
//! first mistake.

use std::io::{self, Read};

pub struct Source<'a> {
    input: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    at: usize,
    outcome: io::Result<()>,
}

impl<'a> Source<'a> {
    pub fn new(input: Box<dyn Read + 'a>) -> Self {
        Self { input, buffer: Vec::new(), at: 0, outcome: Ok(()) }
    }

    /// The next `count` bytes, or fewer at the end.
    #[inline]
    pub fn peek(&mut self, count: usize) -> &[u8] {
        if self.at + count > self.buffer.len() {
            self.refill();
        }
        &self.buffer[self.at..self.buffer.len().min(self.at + count)]
    }

    #[cold]
    fn refill(&mut self) {
        self.buffer.drain(..std::mem::take(&mut self.at));
        if self.outcome.is_ok() {
            self.outcome = (&mut self.input).take(64 << 10).read_to_end(&mut self.buffer).map(drop);
        }
    }

    #[inline]
    pub fn byte(&mut self) -> Option<u8> {
        let byte = *self.peek(1).first()?;
        self.at += 1;
        Some(byte)
    }

    /// Passes over `mark` if it comes next.
    #[inline]
    pub fn eat(&mut self, mark: &[u8]) -> bool {
        let next = self.peek(mark.len()) == mark;
        self.at += if next { mark.len() } else { 0 };
        next
    }

    pub fn skip_past(&mut self, mark: &[u8]) {
        while !self.eat(mark) && self.byte().is_some() {}
    }

    /// The error, if one ended the text early.
    pub fn finish(self) -> io::Result<()> {
        self.outcome
    }
}
