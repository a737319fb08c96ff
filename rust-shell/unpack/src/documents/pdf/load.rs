//! The bytes of a PDF in memory, where its parser needs them.
//!
//! The data of a large file's streams is left out. It stays untouched zeros, which take no memory.

use std::io::{self, BufRead, Read, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use hayro_syntax::PdfData;
use hayro_syntax::object::Object;
use hayro_syntax::reader::{Reader, ReaderContext, ReaderExt};
use memchr::memmem;

use super::objects::{headers, id, is_structure};
use crate::found::Input;

const LARGE: usize = 4 << 20;
/// Ends a stream that the end of the file cuts short, so that the parser yields what there is of it.
const TAIL: &[u8] = b"\nendstream";
/// Room for a keyword and the numbers before it.
const MARGIN: usize = 64;

/// The file from its header on, as offsets count from there.
pub struct File<'a> {
    pub input: &'a mut dyn Input,
    pub start: u64,
    pub size: usize,
}

impl File<'_> {
    pub fn range(&mut self, range: Range<usize>) -> io::Result<impl BufRead> {
        self.input.seek(SeekFrom::Start(self.start + range.start as u64))?;
        Ok((&mut *self.input).take(range.len() as u64))
    }

    /// The first place from `at` on that `find` sees in a window of the file.
    fn find(&mut self, mut at: usize, find: fn(&[u8]) -> Option<usize>) -> io::Result<Option<usize>> {
        let (mut rest, mut window, mut step) = (self.range(at..self.size)?, Vec::new(), 256);
        while (&mut rest).take(step).read_to_end(&mut window)? > 0 {
            if let Some(hit) = find(&window) {
                return Ok(Some(at + hit));
            }
            at += window.drain(..window.len().saturating_sub(MARGIN)).len();
            step = (step * 2).min(64 << 10);
        }
        Ok(None)
    }
}

pub struct Data {
    bytes: Arc<Vec<u8>>,
    length: usize,
    gaps: Vec<Range<usize>>,
}

impl Data {
    pub fn load(file: &mut File) -> io::Result<Self> {
        let mut bytes = vec![0; file.size + TAIL.len()];
        bytes[file.size..].copy_from_slice(TAIL);
        let (mut at, mut gaps) = (0, Vec::new());
        while file.size >= LARGE
            && let Some(body) = file.find(at, stream_start)?
        {
            copy(file, at..body, &mut bytes)?;
            let Some(needless) = is_needless(&bytes[std::mem::replace(&mut at, body)..body]) else { break };
            if needless {
                let end = file.find(body, stream_end)?.unwrap_or(file.size);
                let gap = body + MARGIN..end.saturating_sub(MARGIN);
                if !gap.is_empty() {
                    copy(file, body..gap.start, &mut bytes)?;
                    at = gap.end;
                    gaps.push(gap);
                }
            }
        }
        copy(file, at..file.size, &mut bytes)?;
        Ok(Self { length: bytes.len(), bytes: Arc::new(bytes), gaps })
    }

    /// The gaps that touch `range`, by their index.
    fn gaps_in(&self, range: &Range<usize>) -> Range<usize> {
        self.gaps.partition_point(|gap| gap.end <= range.start)..self.gaps.partition_point(|gap| gap.start < range.end)
    }

    pub fn lacks(&self, range: &Range<usize>) -> bool {
        !self.gaps_in(range).is_empty()
    }

    /// Loads what was left out of `range`.
    pub fn fill(&mut self, file: &mut File, range: &Range<usize>) -> io::Result<()> {
        let gaps = self.gaps.drain(self.gaps_in(range));
        gaps.into_iter().try_for_each(|gap| copy(file, gap, Arc::make_mut(&mut self.bytes).as_mut_slice()))
    }

    /// Where `part`, which the parser has borrowed from this data, stands in it.
    pub fn place(&self, part: &[u8]) -> Range<usize> {
        let start = part.as_ptr().addr() - self.bytes.as_ptr().addr();
        start..start + part.len()
    }

    pub fn up_to(&self, length: usize) -> PdfData {
        Arc::new(Self { bytes: self.bytes.clone(), length, gaps: Vec::new() }).into()
    }
}

impl AsRef<[u8]> for Data {
    fn as_ref(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

fn copy(file: &mut File, range: Range<usize>, bytes: &mut [u8]) -> io::Result<()> {
    file.range(range.clone())?.read_exact(&mut bytes[range])
}

fn stream_start(window: &[u8]) -> Option<usize> {
    memmem::find_iter(window, b"stream").find(|&at| window[..at].trim_ascii_end().ends_with(b">>")).map(|at| at + 6)
}

/// Cross-references can also point to an object or a trailer that stands inside a stream.
fn stream_end(window: &[u8]) -> Option<usize> {
    let end = memmem::find(window, b"endstream");
    let window = &window[..end.unwrap_or(window.len())];
    let has_dict = |at: usize| window[at..].trim_ascii_start().starts_with(b"<<");
    let object = memmem::find_iter(window, b"obj").find(|&at| id(&window[..at]).is_some() || has_dict(at + 3));
    let trailer = memmem::find_iter(window, b"trailer").find(|&at| has_dict(at + 7));
    [end, object, trailer].into_iter().flatten().min()
}

/// Whether the parser can do without the data of the stream that follows `text`. There is no telling once an object
/// is unfinished, because it may go on in any later bytes.
fn is_needless(text: &[u8]) -> Option<bool> {
    let (mut headers, mut needless) = (headers(text).map(|(_, start)| start).peekable(), false);
    while let Some(start) = headers.next() {
        let mut reader = Reader::new(&text[start..*headers.peek().unwrap_or(&text.len())]);
        reader.skip_white_spaces_and_comments();
        let object = reader.read::<Object>(&ReaderContext::dummy())?;
        reader.skip_white_spaces_and_comments();
        needless = reader.tail() == Some(b"stream") && object.into_dict().is_some_and(|dict| !is_structure(&dict));
    }
    Some(needless)
}
