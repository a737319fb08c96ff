//! The file or part that is being opened, and what happens to each member that a reader finds in it.

use std::io::{self, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use bytes::Bytes;
use sha2::{Digest, Sha256};

use crate::blob::{Blob, CHUNK};
use crate::found::{Found, Reach, Stop, Trait, Unread};
use crate::report::{Event, Part, Wanted, join};
use crate::walk::{Output, Walk};
use crate::{clamd, kind, open};

/// How many first bytes tell a copy of a part.
const START: usize = 32;

/// How a reader sees a part that it has found.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub name: &'a str,
    pub reach: Reach,
    pub listed: bool,
    pub state: State,
    /// A second reading of the same bytes, which is dropped if it gives nothing new.
    pub again: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    /// A checksum proves that these are the bytes that were packed.
    Verified,
    Unverified,
    /// Cut out by guesswork, so that damage inside proves nothing.
    Guessed,
    /// Decoding failed, and this is what came out.
    Damaged,
}

impl<'a> Member<'a> {
    pub fn named(name: &'a str) -> Self {
        Self { name, reach: Reach::Doubtful, listed: true, state: State::Unverified, again: false }
    }
}

/// How far the bytes that a reader is working on can be trusted.
#[derive(Clone, Copy, Default)]
pub struct Mode {
    /// clamd may take these bytes for something else, so no member is known to be reached.
    pub doubtful: bool,
    /// Another reader may have found the same members.
    pub again: bool,
    /// This may be no container at all, or a mangled copy of one. What decodes is scanned, and damage is not held.
    pub guessed: bool,
}

pub struct Container<'w, 'a> {
    pub walk: &'w mut Walk<'a>,
    pub mode: Mode,
    pub report: Part,
    /// clamd has got a decrypted copy of it.
    is_copied: bool,
}

impl<'w, 'a> Container<'w, 'a> {
    pub fn describe_file(walk: &'w mut Walk<'a>, file: &Blob) -> Part {
        let mut root = Self { walk, mode: Mode::default(), report: Part::default(), is_copied: false };
        if root.walk.wanted == Wanted::File {
            root.hand_back("file", &[file]);
            return Part { media_type: Some("application/octet-stream".into()), ..root.report };
        }
        root.describe(file)
    }

    /// Opens `blob`, and reports its parts. A limit holds this container, and the one around it goes on if it can.
    fn describe(mut self, blob: &Blob) -> Part {
        let (head, decrypted) = (blob.get(0, CHUNK), self.walk.decrypted);
        self.mode.doubtful = clamd::may_mistake(&head);
        if clamd::ignores(&head) {
            self.mode.doubtful = true;
            self.hand_back("bytes", &[&Blob::in_memory(Bytes::from_static(clamd::PADDING)), blob]);
        }
        // A parser that panics has met bytes that it cannot read, and would panic on the next attempt too.
        let opened = catch_unwind(AssertUnwindSafe(|| {
            let media_type = kind::media_type(&mut blob.reader(), &head);
            self.report.traits = kind::traits(&media_type, &self.report.path, &head);
            self.report.media_type = Some(media_type);
            open::open(&mut self, blob, &head)
        }));
        match opened {
            Ok(Ok(())) => {}
            Ok(Err(Stop)) => self.hold(Unread::ScanLimitsExceeded),
            Err(_) => self.hold(Unread::UnsupportedContainer),
        }
        self.report.media_type.get_or_insert_with(|| "application/octet-stream".to_owned());
        self.report.unlocked = self.walk.decrypted > decrypted;
        // clamd's alert about encryption is forgiven only where it cannot be about, or hide, what is no part.
        self.report.opaque |= self.report.unlocked && !self.is_all_parts(blob, &head);
        self.report.traits.sort();
        self.report.traits.dedup();
        self.report
    }

    /// Whether clamd finds nothing in here but our parts. It also takes out streams, scripts and macros.
    fn is_all_parts(&self, blob: &Blob, head: &[u8]) -> bool {
        match self.report.media_type.as_deref().unwrap_or_default() {
            "application/pdf" => self.is_copied,
            "message/rfc822" | "application/mbox" | "application/pkcs7-mime" | "application/vnd.ms-tnef" => true,
            _ if head.starts_with(b"\xd0\xcf\x11\xe0") => !self.report.traits.contains(&Trait::Macros),
            _ => open::is_archive(blob, head),
        }
    }

    pub fn name(&self) -> &str {
        self.report.path.rsplit('/').next().unwrap_or_default()
    }

    /// Reports the container itself as unread. The first reason stands.
    pub fn hold(&mut self, why: Unread) {
        self.report.unread.get_or_insert(why);
    }

    /// Reports a member of which nothing can be taken out.
    pub fn hold_member(&mut self, name: &str, why: Unread) -> Result<(), Stop> {
        self.walk.count_part()?;
        let part = Part { unread: Some(why), listed: true, ..self.child(name) };
        self.walk.emit(Event::Part(part));
        Ok(())
    }

    /// Packed bytes stay unread because the structure around them is broken.
    pub fn damaged(&mut self) {
        if !self.mode.guessed {
            self.hold(Unread::UnsupportedContainer);
        }
    }

    /// Runs a reader on bytes that do not start the container, or that another reader has claimed.
    pub fn second_reading<T>(&mut self, guessed: bool, read: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.mode;
        self.mode = Mode { doubtful: true, again: true, guessed: before.guessed || guessed };
        let result = read(self);
        self.mode = before;
        result
    }

    /// Whether `blob` starts like a part that was already taken out. Sectors and stored blocks leave such copies in a
    /// container's raw bytes, in pieces.
    pub fn is_copy(&self, blob: &Blob) -> bool {
        self.walk.starts.contains(&blob.get(0, START)[..])
    }

    /// Makes `is_copy` know a container that was read in place, and so never became a part.
    pub fn remember(&mut self, blob: &Blob) -> Result<(), Stop> {
        self.walk.starts.insert(blob.get(0, START).to_vec());
        self.walk.spend(4096)
    }

    /// Takes what a decoder wrote for the member `name`.
    pub fn finish(&mut self, name: &str, output: Output) -> Result<Blob, Stop> {
        let unpacked = output.finish().inspect_err(|_| self.walk.count_overflow());
        let unpacked = unpacked.and_then(|blob| self.walk.count_bytes(blob.len()).map(|()| blob));
        unpacked.or_else(|stop| self.hold_member(name, Unread::ScanLimitsExceeded).and(Err(stop)))
    }

    /// Adds a member that lies in the container as it is.
    pub fn add_stored(&mut self, member: Member, blob: &Blob) -> Result<(), Stop> {
        if self.walk.count_bytes(blob.len()).is_err() {
            return self.hold_member(member.name, Unread::ScanLimitsExceeded).and(Err(Stop));
        }
        self.add(member, blob)
    }

    /// Adds a member that `content` decodes, and tells whether it did so to the end.
    pub fn add_decoded(&mut self, member: Member, content: &mut dyn Read) -> Result<bool, Stop> {
        let mut output = self.walk.output();
        let whole = io::copy(content, &mut output).is_ok();
        let blob = self.finish(member.name, output)?;
        self.add(Member { state: if whole { member.state } else { State::Damaged }, ..member }, &blob)?;
        Ok(whole)
    }

    /// Adds a member that the password has opened, and that has passed its integrity check.
    pub fn add_decrypted(&mut self, member: Member, blob: &Blob) -> Result<(), Stop> {
        self.walk.decrypted += 1;
        self.add(Member { reach: Reach::Doubtful, state: State::Verified, ..member }, blob)
    }

    /// Opens and reports a member whose bytes are already counted.
    pub fn add(&mut self, member: Member, blob: &Blob) -> Result<(), Stop> {
        let digest = sha256(&[blob]);
        let damaged = member.state == State::Damaged;
        let held = damaged && !self.mode.guessed;
        let is_new = self.walk.seen.insert(digest) && !blob.is_empty();
        if (member.again || self.mode.again) && !is_new && !held {
            return Ok(());
        }
        if self.report.depth >= self.walk.limits.depth || self.walk.ancestors.contains(&digest) {
            self.walk.seen.remove(&digest);
            return self.hold_member(member.name, Unread::ScanLimitsExceeded);
        }
        self.walk.count_part()?;
        self.walk.starts.insert(blob.get(0, START).to_vec());

        let guessed = member.state == State::Guessed || (self.mode.guessed && member.state != State::Verified);
        let report = Part {
            size_bytes: blob.len(),
            sha256: Some(hex::encode(digest)),
            unread: held.then_some(Unread::UnsupportedContainer),
            ..self.child(member.name)
        };
        self.walk.ancestors.push(digest);
        let mode = Mode { doubtful: false, again: guessed, guessed };
        let mut part = Container { walk: self.walk, mode, report, is_copied: false }.describe(blob);
        self.walk.ancestors.pop();

        part.listed = (member.listed && !damaged) || part.unread.is_some();
        let known = member.reach == Reach::Known && !self.mode.doubtful && !damaged && blob.len() <= clamd::LARGE;
        // Our signatures count only in the answer for an opaque container itself.
        let known = known && !part.opaque;
        // A copy of an earlier part has been read by clamd in one way or the other.
        let goes = (is_new && !known) || self.walk.wanted == Wanted::All;
        self.send(part, if goes { std::slice::from_ref(&blob) } else { &[] });
        self.walk.spend(0)
    }

    /// Gives clamd another form of bytes that the walk opens elsewhere.
    pub fn hand_back(&mut self, name: &str, blobs: &[&Blob]) {
        let size_bytes = blobs.iter().map(|blob| blob.len()).sum();
        let part = Part { size_bytes, sha256: Some(hex::encode(sha256(blobs))), ..self.child(name) };
        self.send(part, blobs);
    }

    fn send(&mut self, part: Part, blobs: &[&Blob]) {
        if self.walk.wanted != Wanted::Nothing {
            blobs.iter().flat_map(|blob| blob.chunks()).for_each(|chunk| self.walk.emit(Event::Bytes(chunk)));
        }
        self.walk.emit(Event::Part(part));
    }

    fn child(&self, name: &str) -> Part {
        Part { path: join(&self.report.path, name), depth: self.report.depth + 1, ..Part::default() }
    }
}

impl Found for Container<'_, '_> {
    fn part(&mut self, name: &str, reach: Reach, content: &mut dyn Read) -> Result<(), Stop> {
        self.add_decoded(Member { reach, ..Member::named(name) }, content).map(drop)
    }

    fn piece(&mut self, name: &str, reach: Reach, content: &mut dyn Read) -> Result<(), Stop> {
        self.add_decoded(Member { reach, listed: false, ..Member::named(name) }, content).map(drop)
    }

    fn unread(&mut self, name: Option<&str>, why: Unread) -> Result<(), Stop> {
        match name {
            _ if self.mode.guessed && why == Unread::UnsupportedContainer => {}
            Some(name) => self.hold_member(name, why)?,
            None => self.hold(why),
        }
        Ok(())
    }

    fn mark(&mut self, found: Trait) {
        if !self.report.traits.contains(&found) {
            self.report.traits.push(found);
        }
    }

    fn password(&self) -> Option<Rc<str>> {
        self.walk.password.clone()
    }

    fn unlocked(&mut self, plain: Option<&[u8]>) -> Result<(), Stop> {
        if let Some(plain) = plain {
            self.walk.count_part()?;
            self.walk.count_bytes(plain.len() as u64)?;
            self.hand_back("decrypted", &[&Blob::in_memory(Bytes::copy_from_slice(plain))]);
            self.is_copied = true;
        }
        self.walk.decrypted += 1;
        Ok(())
    }

    fn wrong_password(&mut self, name: Option<&str>) -> Result<(), Stop> {
        self.walk.wrong_password = true;
        self.unread(name, Unread::Encrypted)
    }
}

fn sha256(blobs: &[&Blob]) -> [u8; 32] {
    blobs.iter().flat_map(|blob| blob.chunks()).fold(Sha256::new(), Digest::chain_update).finalize().into()
}
