//! Notes which streams a PDF's objects attach, and which actions they hold.

use std::collections::{BTreeSet, HashMap};

use hayro_syntax::object::{self, Array, Dict, MaybeRef, Name, Object, ObjectIdentifier, Stream};

use crate::found::Trait;

#[derive(Default)]
pub struct Survey {
    pub traits: BTreeSet<Trait>,
    /// A file specification refers to its streams by way of an object that could not be looked up.
    pub unresolved: bool,
    pub scripts: BTreeSet<ObjectIdentifier>,
    attached: HashMap<ObjectIdentifier, Option<String>>,
}

impl Survey {
    /// The name tree, annotations and `/AF` all lead to a file specification, so it is enough to look at every object.
    pub fn visit(&mut self, object: &Object) {
        match object {
            Object::Name(name) if &**name == b"Launch" => drop(self.traits.insert(Trait::PdfLaunch)),
            Object::Dict(dict) => self.visit_dict(dict),
            Object::Stream(stream) => self.visit_dict(stream.dict()),
            Object::Array(array) if Self::is_worth_visit(array.data()) => self.visit_direct(array.raw_iter()),
            _ => {}
        }
    }

    /// Whether `source` can hold one of the names that matter. A `#` can spell any of them.
    pub fn is_worth_visit(source: &[u8]) -> bool {
        memchr::memchr2_iter(b'/', b'#', source).any(|at| {
            matches!(
                source[at..],
                [b'#', ..] | [_, b'E' | b'R', b'F', ..] | [_, b'J', b'S', ..] | [_, b'L', b'a', b'u', ..]
            )
        })
    }

    fn visit_direct<'a>(&mut self, values: impl Iterator<Item = MaybeRef<Object<'a>>>) {
        for value in values {
            if let MaybeRef::NotRef(object) = value {
                self.visit(&object);
            }
        }
    }

    fn visit_dict(&mut self, dict: &Dict) {
        if !Self::is_worth_visit(dict.data()) {
            return;
        }
        if dict.contains_key("JS") {
            self.traits.insert(Trait::PdfScript);
            self.scripts.extend(dict.get_ref("JS").map(ObjectIdentifier::from));
        }
        for key in ["EF", "RF"].into_iter().filter(|key| dict.contains_key(key)) {
            match dict.get::<Dict>(key) {
                Some(files) => self.attach(&files, file_name(dict)),
                None => self.unresolved |= dict.get_ref(key).is_some(),
            }
        }
        self.visit_direct(dict.entries().map(|(_, value)| value));
    }

    fn attach(&mut self, files: &Dict, name: Option<String>) {
        for (key, value) in files.entries() {
            // Related files come as an array of names and streams.
            let related = files.get::<Array>(&*key);
            for value in related.iter().flat_map(Array::raw_iter).chain([value]) {
                if let MaybeRef::Ref(stream) = value {
                    // Of two readings the later wins, as it alone can decrypt a name.
                    let known = self.attached.entry(stream.into()).or_default();
                    *known = name.clone().or(known.take());
                }
            }
        }
    }

    pub fn is_attached(&self, id: ObjectIdentifier) -> bool {
        self.attached.contains_key(&id)
    }

    pub fn name(&self, id: ObjectIdentifier) -> &str {
        self.attached.get(&id).and_then(Option::as_deref).unwrap_or("attachment")
    }
}

pub fn says_attachment(stream: &Stream) -> bool {
    stream.dict().get::<Name>("Type").is_some_and(|kind| &*kind == b"EmbeddedFile")
}

fn file_name(specification: &Dict) -> Option<String> {
    let name = ["UF", "F", "Unix", "DOS"].iter().find_map(|key| specification.get::<object::String>(key))?;
    // A byte order mark overrides either encoding.
    let encoding = if str::from_utf8(name.as_bytes()).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    Some(encoding.decode(name.as_bytes()).0.into_owned()).filter(|name| !name.is_empty())
}
