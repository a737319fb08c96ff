//! Finds containers amid other bytes. Here a magic number counts only with a sound structure behind it.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use crate::archives::{ar, cpio, lha, rar, seven_zip, tar, zip};
use crate::blob::{Blob, CHUNK, Fields};
use crate::codecs::{Codec, has_round_dictionary};
use crate::container::{Container, Member, State};
use crate::found::Stop;
use crate::open::is_archive;
use crate::{opaque, streams};

#[derive(Clone, Copy, PartialEq)]
enum Format {
    ZipMember,
    ZipEnd,
    SevenZip,
    Rar,
    Tar,
    Ar,
    Cpio,
    Lha,
    Stream(Codec),
    Pdf,
    Ole,
    Opaque,
}

const MAGICS: [(&[u8], Format); 21] = [
    (zip::LOCAL, Format::ZipMember),
    (zip::END, Format::ZipEnd),
    (seven_zip::MAGIC, Format::SevenZip),
    (b"Rar!\x1a\x07", Format::Rar),
    (b"ustar\0", Format::Tar),
    (b"ustar  \0", Format::Tar),
    (ar::MAGIC, Format::Ar),
    (b"07070", Format::Cpio),
    (b"-lh", Format::Lha),
    (b"\x1f\x8b\x08", Format::Stream(Codec::Gzip)),
    (b"BZh", Format::Stream(Codec::Bzip2)),
    (b"\xfd7zXZ\0", Format::Stream(Codec::Xz)),
    (b"\x5d\0\0", Format::Stream(Codec::Lzma)),
    (b"LZIP", Format::Stream(Codec::Lzip)),
    (b"\x28\xb5\x2f\xfd", Format::Stream(Codec::Zstd)),
    (b"\x04\x22\x4d\x18", Format::Stream(Codec::Lz4)),
    (b"%PDF-", Format::Pdf),
    (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", Format::Ole),
    (opaque::CAB, Format::Opaque),
    (opaque::ARJ, Format::Opaque),
    (opaque::ISO, Format::Opaque),
];

/// Chunks overlap by this much, which covers every magic number and the kind of an ARJ header.
const OVERLAP: usize = 11;

/// No container that holds anything is shorter.
const SHORTEST: u64 = 16;

static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let mut builder = AhoCorasick::builder();
    builder.kind(Some(AhoCorasickKind::DFA)).match_kind(MatchKind::LeftmostFirst);
    builder.build(MAGICS.map(|(magic, _)| magic)).expect("a few short patterns")
});

/// Opens each container that starts within `range`. It may end beyond it.
pub fn search(container: &mut Container, blob: &Blob, range: Range<u64>) -> Result<(), Stop> {
    let within = blob.slice(0, range.end);
    if range.start.saturating_add(SHORTEST) > within.len() {
        return Ok(());
    }
    let mut search = Search { blob, done: range.start, range, zips: None, guessed: Vec::new() };
    let mut at = search.done;
    while at < within.len() {
        container.walk.spend(0)?;
        let chunk = within.get(at, CHUNK + OVERLAP);
        let mut from = 0;
        while let Some(hit) =
            FINDER.find(aho_corasick::Input::new(&chunk).range(from..)).filter(|hit| hit.start() < CHUNK)
        {
            let (magic, format) = MAGICS[hit.pattern()];
            // ARJ's two bytes are common in raw data, but seldom with the kind of a main header behind them.
            if magic != opaque::ARJ || chunk.has(hit.start() + 10, b"\x02") {
                container.walk.spend(16)?;
                search.try_at(container, at + hit.start() as u64, format)?;
            }
            from = (hit.start() as u64 + 1).max(search.done.saturating_sub(at)).min(chunk.len() as u64) as usize;
        }
        at = search.done.max(at + CHUNK as u64);
    }
    search.open_zips(container, u64::MAX)
}

struct Search<'a> {
    blob: &'a Blob,
    range: Range<u64>,
    /// The end of the last container.
    done: u64,
    /// The ZIPs that are not opened yet, the last first. A ZIP is found from its end, so all are looked for at once.
    zips: Option<Vec<zip::Extent>>,
    /// The formats that were cut out up to the end, which is worth doing only once.
    guessed: Vec<Format>,
}

impl Search<'_> {
    fn try_at(&mut self, container: &mut Container, hit: u64, format: Format) -> Result<(), Stop> {
        if matches!(format, Format::ZipMember | Format::ZipEnd) && self.zips.is_none() {
            self.zips = Some(zip::extents(container, self.blob, self.range.clone())?);
        }
        self.open_zips(container, hit)?;
        let at = hit.checked_sub(match format {
            Format::Tar => 257,
            Format::Lha => 2,
            _ => 0,
        });
        let Some(at) = at.filter(|&at| at >= self.done) else { return Ok(()) };
        let rest = self.blob.skip(at);
        let head = rest.get(0, 512);
        let is_copy = container.is_copy(&rest);
        let len = match format {
            Format::ZipMember => {
                let follows_a_member = at == self.done && zip::starts(&self.blob.get(0, 8));
                container
                    .second_reading(!follows_a_member, |container| zip::read_lone(container, &rest, follows_a_member))?
            }
            Format::SevenZip => match seven_zip::sound_len(container, &rest)? {
                Some(len) => cut_out(container, self.blob, at..at + len, "7z", is_copy).map(|()| len)?,
                None => 0,
            },
            Format::Rar if rar::is_sound(&rest) => {
                container.second_reading(is_copy, |container| rar::read(container, &rest))?
            }
            Format::Tar if tar::starts(&head) => {
                container.second_reading(is_copy, |container| tar::read(container, &rest))?
            }
            Format::Ar => container.second_reading(is_copy, |container| ar::read(container, &rest))?,
            Format::Cpio if cpio::starts(&rest) => {
                container.second_reading(is_copy, |container| cpio::read(container, &rest))?
            }
            Format::Lha if lha::is_sound(container, &rest)? => {
                container.second_reading(is_copy, |container| lha::read(container, &rest))?
            }
            // Only a stream that marks its own end has enough of a header to be told from chance.
            Format::Stream(Codec::Lzma) if head.le_at(5, 8) != u64::MAX || !has_round_dictionary(&head) => 0,
            Format::Stream(codec) if Codec::of(&head) == Some(codec) => {
                streams::read_if_sound(container, &rest, codec)?
            }
            // A PDF's reader has already looked for its header in the first kilobyte of anything but an archive.
            Format::Pdf if at < 1024 && !is_archive(self.blob, &self.blob.get(0, CHUNK)) => 0,
            Format::Pdf if head.has(6, b".") && !is_copy => self.guess(container, at, format, "pdf")?,
            Format::Ole if at > 0 && head.has(28, b"\xfe\xff") && !is_copy => {
                self.guess(container, at, format, "ole")?
            }
            // A disc that starts the blob has been read.
            Format::Opaque if at == 32_768 && head.starts_with(opaque::ISO) => 0,
            Format::Opaque if at > 0 => opaque::note_amid(container, &rest, &head, is_copy).map(|()| 0)?,
            _ => 0,
        };
        if len > 0 {
            self.done = at.saturating_add(len);
        }
        Ok(())
    }

    /// Opens the ZIPs that start at or before `at`, unless they lie inside something that was opened.
    fn open_zips(&mut self, container: &mut Container, at: u64) -> Result<(), Stop> {
        while let Some(zip) = self.zips.as_mut().and_then(|zips| zips.pop_if(|zip| zip.range.start <= at)) {
            if zip.range.end > self.done {
                let guessed = !zip.is_whole || container.is_copy(&self.blob.skip(zip.range.start));
                self.done = zip.range.end;
                cut_out(container, self.blob, zip.range, "zip", guessed)?;
            }
        }
        Ok(())
    }

    /// Cuts out a document, whose end is not known. The search goes on inside it.
    fn guess(&mut self, container: &mut Container, at: u64, format: Format, extension: &str) -> Result<u64, Stop> {
        if self.guessed.contains(&format) || container.mode.guessed {
            return Ok(0);
        }
        self.guessed.push(format);
        let end = match format {
            Format::Pdf => self.blob.slice(at, self.range.end - at).rfind(b"%%EOF").next().map(|end| at + end + 5),
            _ => Some(self.range.end),
        };
        end.map_or(Ok(()), |end| cut_out(container, self.blob, at..end, extension, true)).map(|()| 0)
    }
}

fn cut_out(
    container: &mut Container,
    blob: &Blob,
    range: Range<u64>,
    extension: &str,
    guessed: bool,
) -> Result<(), Stop> {
    let name = format!("at-{}.{extension}", range.start);
    let state = if guessed { State::Guessed } else { State::Unverified };
    let member = Member { listed: !guessed, state, again: true, ..Member::named(&name) };
    container.add_stored(member, &blob.slice(range.start, range.end - range.start))
}
