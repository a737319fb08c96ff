//! One walk of one file: its limits, its memory of what it has seen, and its report.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;

use crate::blob::Blob;
use crate::container::Container;
use crate::found::Stop;
use crate::report::{Event, Limits, Part, Summary, Wanted};
use crate::scratch::{Scratch, Spool};

/// The walk recurses, and each level may need a scratch file.
pub const MAX_DEPTH: u32 = 60;

pub type Emit<'a> = dyn FnMut(Event) -> io::Result<()> + 'a;

/// Walks `file` in this process, with no sandbox, for tests and fuzzers. The last event is `Done`.
pub fn walk(file: Bytes, scratch: &Path, limits: Limits, wanted: Wanted, emit: &mut Emit) -> io::Result<()> {
    run(&Blob::in_memory(file), &Scratch::in_folder(scratch), limits, wanted, None, emit)
}

pub fn run(
    file: &Blob,
    scratch: &Arc<Scratch>,
    limits: Limits,
    wanted: Wanted,
    password: Option<&str>,
    emit: &mut Emit,
) -> io::Result<()> {
    let mut walk = Walk {
        limits: Limits { depth: limits.depth.min(MAX_DEPTH), ..limits },
        wanted,
        password: password.map(Rc::from),
        decrypted: 0,
        wrong_password: false,
        seen: HashSet::new(),
        starts: HashSet::new(),
        ancestors: Vec::new(),
        parts: 0,
        bytes: 0,
        effort_left: (8 << 20) + file.len() * EFFORT_PER_BYTE,
        deadline: Instant::now() + limits.time.min(Duration::from_secs(86_400)),
        scratch: scratch.clone(),
        emit,
        failure: None,
    };
    let Part { media_type, traits, unread, opaque, unlocked, .. } = Container::describe_file(&mut walk, file);
    let wrong_password = walk.wrong_password;
    walk.failure.map_or_else(|| scratch.check(), Err)?;
    let summary =
        Summary { media_type: media_type.unwrap_or_default(), traits, unread, opaque, unlocked, wrong_password };
    emit(Event::Done(summary))
}

const EFFORT_PER_BYTE: u64 = 16;

pub struct Walk<'a> {
    pub limits: Limits,
    pub wanted: Wanted,
    pub password: Option<Rc<str>>,
    /// How many members and documents the password has opened so far.
    pub decrypted: u64,
    pub wrong_password: bool,
    /// The SHA-256 of every part so far.
    pub seen: HashSet<[u8; 32]>,
    /// The first bytes of every part so far.
    pub starts: HashSet<Vec<u8>>,
    /// The SHA-256 of the parts that are open now.
    pub ancestors: Vec<[u8; 32]>,
    parts: u32,
    bytes: u64,
    effort_left: u64,
    deadline: Instant,
    scratch: Arc<Scratch>,
    emit: &'a mut Emit<'a>,
    failure: Option<io::Error>,
}

impl Walk<'_> {
    pub fn count_part(&mut self) -> Result<(), Stop> {
        self.parts = self.parts.saturating_add(1);
        if self.parts > self.limits.parts { Err(Stop) } else { self.spend(0) }
    }

    pub fn bytes_left(&self) -> u64 {
        self.limits.bytes.saturating_sub(self.bytes)
    }

    pub fn count_bytes(&mut self, count: u64) -> Result<(), Stop> {
        if count > self.bytes_left() {
            return Err(Stop);
        }
        self.bytes += count;
        self.effort_left = self.effort_left.saturating_add(count.saturating_mul(EFFORT_PER_BYTE));
        Ok(())
    }

    /// A part that did not fit costs half of the room. Small parts beside a bomb are still read, and any number of
    /// bombs together unpack at most twice the limit.
    pub fn count_overflow(&mut self) {
        self.bytes += self.bytes_left().div_ceil(2);
    }

    /// Pays for reading bytes that may be read again. The budget grows with the file, which keeps the walk linear
    /// however many false starts and overlaps the file has.
    pub fn spend(&mut self, effort: u64) -> Result<(), Stop> {
        self.effort_left = self.effort_left.checked_sub(effort).ok_or(Stop)?;
        if self.failure.is_some() || Instant::now() > self.deadline { Err(Stop) } else { Ok(()) }
    }

    pub fn output(&self) -> Output {
        Output { spool: Spool::new(&self.scratch), room: self.bytes_left(), deadline: self.deadline, stopped: false }
    }

    pub fn emit(&mut self, event: Event) {
        if self.failure.is_none() {
            let start = Instant::now();
            self.failure = self.scratch.check().and_then(|()| (self.emit)(event)).err();
            self.deadline += start.elapsed();
        }
    }
}

/// Where a decoder writes one part. It refuses bytes once the walk is out of room or time.
pub struct Output {
    spool: Spool,
    room: u64,
    deadline: Instant,
    stopped: bool,
}

impl Output {
    pub fn len(&self) -> u64 {
        self.spool.len()
    }

    pub fn finish(self) -> Result<Blob, Stop> {
        if self.stopped { Err(Stop) } else { self.spool.finish().map_err(|_| Stop) }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stopped = self.stopped
            || self.len() + bytes.len() as u64 > self.room
            || Instant::now() > self.deadline
            || self.spool.write_all(bytes).is_err();
        if self.stopped { Err(io::Error::other("the walk has stopped")) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
