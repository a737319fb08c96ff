//! What a format's reader is given, and how it tells the walk what it found.

use std::io::{BufRead, Read, Seek};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

/// The bytes of the file or of one part, in memory or in a scratch file.
pub trait Input: BufRead + Seek {}

impl<T: BufRead + Seek> Input for T {}

/// Whether clamd, given the container, reads this part by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Known,
    Doubtful,
}

/// Why bytes stay unread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unread {
    Encrypted,
    UnsupportedContainer,
    ScanLimitsExceeded,
}

/// Something in a part that is not malware, and that a policy may still want a person to look at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trait {
    Macros,
    PdfScript,
    PdfLaunch,
    Executable,
}

/// The walk has met a limit or lost its output. A reader passes this on at once.
#[derive(Debug)]
pub struct Stop;

/// The walk, as the reader of one container sees it.
pub trait Found {
    /// A part that a person would call a file inside this one. The walk reads `content` and opens it in turn. If
    /// reading fails, what came out is still scanned, and the part is reported as unsupported.
    fn part(&mut self, name: &str, reach: Reach, content: &mut dyn Read) -> Result<(), Stop>;

    /// The same for a piece of the format's own structure, such as an OLE2 stream, which people need not see listed.
    fn piece(&mut self, name: &str, reach: Reach, content: &mut dyn Read) -> Result<(), Stop>;

    /// A part that cannot be read, or with no name the container itself.
    fn unread(&mut self, name: Option<&str>, why: Unread) -> Result<(), Stop>;

    /// Gives the container a trait.
    fn mark(&mut self, found: Trait);

    /// The password to try on what is encrypted, if the walk has one.
    fn password(&self) -> Option<Rc<str>>;

    /// The password opened the container. `plain` is the document without its encryption, for clamd alone.
    fn unlocked(&mut self, plain: Option<&[u8]>) -> Result<(), Stop>;

    /// The password does not open a part, or with no name the container, or what comes out fails its integrity check.
    fn wrong_password(&mut self, name: Option<&str>) -> Result<(), Stop>;
}
