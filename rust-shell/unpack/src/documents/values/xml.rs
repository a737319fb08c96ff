//! The texts and attribute values of XML.

use super::source::Source;
use super::{Values, is_file_name};
use crate::kind::markup::local;

const LONGEST_NAME: usize = 255;

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Text,
    Cdata,
    TagStart,
    Tag,
    Attribute { quote: u8 },
}

pub struct Xml<'a, 'b> {
    source: &'a mut Source<'b>,
    place: Place,
    element: Vec<u8>,
    /// Empty in a text.
    attribute: Vec<u8>,
    file_name: Vec<u8>,
}

impl<'a, 'b> Xml<'a, 'b> {
    pub fn new(source: &'a mut Source<'b>) -> Self {
        Self { source, place: Place::Tag, element: Vec::new(), attribute: Vec::new(), file_name: Vec::new() }
    }

    /// The character that follows an `&`. Any that cannot be part of base64 may come out as another such.
    fn reference(&mut self) -> u8 {
        if !self.source.eat(b"#") {
            let named = [(&b"lt;"[..], b'<'), (b"gt;", b'>'), (b"amp;", b'&')];
            return named.into_iter().find(|(name, _)| self.source.eat(name)).map_or(b'&', |(_, byte)| byte);
        }
        let (radix, mut code) = (if self.source.eat(b"x") { 16 } else { 10 }, 0u32);
        while let Some(digit) = self.source.peek(1).first().and_then(|&byte| char::from(byte).to_digit(radix)) {
            code = code.saturating_mul(radix).saturating_add(digit);
            self.source.byte();
        }
        self.source.eat(b";");
        u8::try_from(code).ok().filter(u8::is_ascii).unwrap_or(b'?')
    }
}

impl Values for Xml<'_, '_> {
    fn next_value(&mut self) -> bool {
        let mut new_word = true;
        self.attribute.clear();
        loop {
            if self.place == Place::TagStart && new_word {
                self.element.clear();
                self.file_name.clear();
            }
            if self.source.peek(1) == b"<" || self.source.eat(b">") {
                self.place = Place::Text;
                self.attribute.clear();
                return true;
            }
            let Some(byte) = self.source.byte() else { return false };
            match byte {
                b'"' | b'\'' => {
                    self.place = Place::Attribute { quote: byte };
                    if !is_file_name(local(&self.attribute)) {
                        return true;
                    }
                    self.file_name = std::iter::from_fn(|| self.next_char()).take(LONGEST_NAME).collect();
                    while self.next_char().is_some() {}
                    new_word = true;
                }
                b' ' | b'\t' | b'\r' | b'\n' | b'=' => (self.place, new_word) = (Place::Tag, true),
                _ => {
                    let word = if self.place == Place::TagStart { &mut self.element } else { &mut self.attribute };
                    if std::mem::take(&mut new_word) {
                        word.clear();
                    }
                    if word.len() < LONGEST_NAME {
                        word.push(byte);
                    }
                }
            }
        }
    }

    #[inline]
    fn next_char(&mut self) -> Option<u8> {
        loop {
            if matches!(self.place, Place::Tag | Place::TagStart) {
                return None;
            }
            match (self.place, self.source.byte()?) {
                (Place::Cdata, b']') if self.source.eat(b"]>") => self.place = Place::Text,
                (Place::Cdata, byte) => return Some(byte),
                (Place::Text, b'<') if self.source.eat(b"![CDATA[") => self.place = Place::Cdata,
                (Place::Text, b'<') if self.source.eat(b"!--") => self.source.skip_past(b"-->"),
                (Place::Text, b'<') if self.source.eat(b"?") => self.source.skip_past(b"?>"),
                // Also within quotes, so that a stray one cannot hide the rest of the document.
                (_, b'<') => self.place = Place::TagStart,
                (Place::Attribute { quote }, byte) if byte == quote => self.place = Place::Tag,
                (_, b'&') => return Some(self.reference()),
                (_, byte) => return Some(byte),
            }
        }
    }

    fn name(&self) -> &[u8] {
        local(if self.attribute.is_empty() { &self.element } else { &self.attribute })
    }

    fn file_name(&self) -> &[u8] {
        if self.attribute.is_empty() { &self.file_name } else { b"" }
    }
}
