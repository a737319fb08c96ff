//! Writes out the objects of a PDF that a password has opened, so that clamd reads it like any other PDF.

use std::collections::HashSet;
use std::io::{Read, Write};

use hayro_syntax::Pdf;
use hayro_syntax::object::{Dict, MaybeRef, Name, Object, ObjectIdentifier};

use super::load::{Data, File};
use super::objects::{InOrder, headers};
use super::{MOST_REVISIONS, parse, raw, revision_end, start};
use crate::documents::Failure;

/// The file and its copy are both in memory.
pub const LARGEST: usize = 100 << 20;

/// Has every stream of the file, also those that a later revision replaced. `load` parses the file up to an offset.
pub fn copy(
    data: &Data,
    file: &mut File,
    pdf: &Pdf,
    in_order: &InOrder,
    load: impl Fn(usize) -> Option<Pdf>,
) -> Result<Vec<u8>, Failure> {
    let mut copy = Writer { bytes: b"%PDF-1.7\n".to_vec(), referred: Vec::new(), streams: HashSet::new() };
    copy.revision(data, file, pdf)?;
    let (mut end, mut revisions) = (0, 0);
    for listed in &in_order.streams {
        if copy.streams.contains(&listed.start) || parse(data, listed).is_some_and(|stream| is_xref(stream.dict())) {
            continue;
        }
        if listed.start >= end && revisions < MOST_REVISIONS {
            (end, revisions) = (revision_end(data, listed.start), revisions + 1);
            copy.revision(data, file, &load(end).ok_or(Failure::Unreadable)?)?;
        }
        if !copy.streams.contains(&listed.start) {
            return Err(Failure::Unreadable);
        }
    }
    if !in_order.broken.is_empty() {
        return Err(Failure::Unreadable);
    }
    let (root, at) = (pdf.xref().root_id(), copy.bytes.len());
    let (number, generation) = (root.obj_number, root.gen_number);
    write!(copy.bytes, "xref\n0 0\ntrailer\n<</Root {number} {generation} R>>\nstartxref\n{at}\n%%EOF\n")?;
    Ok(copy.bytes)
}

/// Cross-references are never encrypted, and would tell clamd that the copy is.
fn is_xref(dict: &Dict) -> bool {
    dict.get::<Name>("Type").is_some_and(|kind| &*kind == b"XRef")
}

struct Writer {
    bytes: Vec<u8>,
    /// Objects that may not have been written yet.
    referred: Vec<ObjectIdentifier>,
    /// Where the streams that were written start in the file.
    streams: HashSet<usize>,
}

impl Writer {
    fn revision(&mut self, data: &Data, file: &mut File, pdf: &Pdf) -> Result<(), Failure> {
        let mut seen = HashSet::new();
        self.referred.extend(headers(data.as_ref()).map(|(id, _)| id).chain([pdf.xref().root_id()]));
        while let Some(id) = self.referred.pop() {
            let Some(object) = seen.insert(id).then(|| pdf.xref().get::<Object>(id)).flatten() else { continue };
            if let Object::Stream(stream) = &object
                && (is_xref(stream.dict()) || !self.streams.insert(start(data, stream)))
            {
                continue;
            }
            writeln!(self.bytes, "{} {} obj", id.obj_number, id.gen_number)?;
            if let Object::Stream(stream) = &object {
                let mut content = Vec::new();
                raw(data, file, stream)?.read_to_end(&mut content)?;
                self.dict(stream.dict(), Some(content.len()))?;
                self.bytes.extend([b"\nstream\n", &content[..], b"\nendstream"].into_iter().flatten());
            } else {
                self.value(MaybeRef::NotRef(object))?;
            }
            self.bytes.extend(b"\nendobj\n");
            if self.bytes.len() > LARGEST {
                return Err(Failure::TooLarge);
            }
        }
        Ok(())
    }

    /// A stream's `length` replaces the one that it had while encrypted.
    fn dict(&mut self, dict: &Dict, length: Option<usize>) -> Result<(), Failure> {
        self.bytes.extend(b"<<");
        for (key, value) in dict.entries() {
            self.name(&key)?;
            self.bytes.push(b' ');
            match length {
                Some(length) if &*key == b"Length" => write!(self.bytes, "{length}")?,
                _ => self.value(value)?,
            }
            self.bytes.push(b' ');
        }
        self.bytes.extend(b">>");
        Ok(())
    }

    fn name(&mut self, name: &[u8]) -> Result<(), Failure> {
        self.bytes.push(b'/');
        for &byte in name {
            if byte.is_ascii_graphic() && !b"#%()/<>[]{}".contains(&byte) {
                self.bytes.push(byte);
            } else {
                write!(self.bytes, "#{byte:02X}")?;
            }
        }
        Ok(())
    }

    fn value(&mut self, value: MaybeRef<Object>) -> Result<(), Failure> {
        match value {
            MaybeRef::Ref(target) => {
                write!(self.bytes, "{} {} R", target.obj_number, target.gen_number)?;
                self.referred.push(target.into());
            }
            MaybeRef::NotRef(Object::Dict(dict)) => self.dict(&dict, None)?,
            MaybeRef::NotRef(Object::Name(name)) => self.name(&name)?,
            MaybeRef::NotRef(Object::Array(array)) => {
                self.bytes.push(b'[');
                for item in array.raw_iter() {
                    self.value(item)?;
                    self.bytes.push(b' ');
                }
                self.bytes.push(b']');
            }
            MaybeRef::NotRef(Object::String(text)) => {
                self.bytes.push(b'(');
                for &byte in text.as_bytes() {
                    self.bytes.extend(b"()\\".contains(&byte).then_some(b'\\').into_iter().chain([byte]));
                }
                self.bytes.push(b')');
            }
            // A stream is an object of its own, and never a value.
            MaybeRef::NotRef(Object::Stream(_)) => return Err(Failure::Unreadable),
            MaybeRef::NotRef(plain) => write!(self.bytes, "{plain}")?,
        }
        Ok(())
    }
}
