//! Packs bytes, in memory or with the archivers that people really use.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use flate2::Compression;
use flate2::write::GzEncoder;

/// The Debian packages whose programs the recipes call.
pub const TOOLS: &str = "binutils bzip2 libarchive-tools lz4 openssl p7zip-full xz-utils zip zstd";

/// A file name, and the shell script that packs `last`, and perhaps `first` and `noise`, into `$OUT`.
pub type Recipe = (&'static str, &'static str);

/// clamd opens these by itself.
pub const REGULAR: &[Recipe] = &[
    ("stored.zip", "zip -0 $OUT first last"),
    ("deflate.zip", "mkdir folder; zip $OUT first folder last"),
    ("streamed.zip", "zip - first last | cat > $OUT"),
    ("commented.zip", "echo A comment | zip -z $OUT first last"),
    ("libarchive.zip", "bsdtar --format zip -cf $OUT first last"),
    ("gnu.tar", "ln -s first link; tar cf $OUT first link last"),
    ("pax.tar", "tar --format=pax -cf $OUT first last"),
    ("long-name.tar", "name=a-$(printf %0150d 1); mv last $name; tar cf $OUT $name first"),
    ("plain.tar.gz", "tar czf $OUT first last"),
    ("named.gz", "gzip -c last > $OUT"),
];

/// clamd misses what is in these, or is not known to find it.
pub const IRREGULAR: &[Recipe] = &[
    ("deflate64.zip", "7z a -mm=Deflate64 $OUT first last"),
    ("bzip2.zip", "7z a -mm=BZip2 $OUT first last"),
    ("lzma.zip", "7z a -mm=LZMA $OUT first last"),
    ("ppmd.zip", "7z a -mm=PPMd $OUT first last"),
    ("xz.zip", "7z a -mm=xz $OUT first last"),
    ("zip64.zip", "zip -fz $OUT first last"),
    ("zip64-streamed.zip", "zip -fz - first last | cat > $OUT"),
    ("from-a-pipe.zip", "cat last | zip $OUT -"),
    ("no-end-record.zip", "zip a.zip first last; head -c -30 a.zip > $OUT"),
    ("joined.zip", "zip a.zip last; zip b.zip first; cat a.zip b.zip > $OUT"),
    ("prefixed.zip", "zip - last | cat noise - > $OUT"),
    ("adjusted.zip", "zip a.zip last; cat noise a.zip > $OUT; zip -A $OUT"),
    ("surrounded.zip", "zip - last | cat noise - noise > $OUT"),
    ("zipped.mp3", "zip a.zip last; printf ID3 | cat - a.zip > $OUT"),
    ("solid.7z", "7z a $OUT first last"),
    ("blocks.7z", "touch empty; 7z a -ms=off $OUT empty first last"),
    ("stored.7z", "7z a -m0=Copy $OUT first last"),
    ("lzma.7z", "7z a -m0=LZMA $OUT first last"),
    ("ppmd.7z", "7z a -m0=PPMd $OUT first last"),
    ("bzip2.7z", "7z a -m0=BZip2 $OUT first last"),
    ("deflate.7z", "7z a -m0=Deflate $OUT first last"),
    ("deflate64.7z", "touch empty; 7z a -m0=Deflate64 $OUT empty first last"),
    ("deflate64-blocks.7z", "7z a -m0=Deflate64 -mf=BCJ -ms=off $OUT first last"),
    ("delta.7z", "7z a -mf=Delta:4 $OUT first last"),
    ("bcj2.7z", "7z a -mf=BCJ2 $OUT first last"),
    ("prefixed.7z", "7z a -m0=BZip2 a.7z last; cat noise a.7z > $OUT"),
    ("zip-appended.7z", "7z a a.7z first; zip a.zip last; cat a.7z a.zip noise > $OUT"),
    ("v7.tar", "tar --format=v7 -cf $OUT first last"),
    ("named-like-a-tiff.tar", "mv first MMS.txt; tar cf $OUT MMS.txt last"),
    ("named-like-an-mp3.tar", "mv first ID3.txt; tar cf $OUT ID3.txt last"),
    ("named-like-a-bitmap.tar", "mv first BMI.txt; tar --format=v7 -cf $OUT BMI.txt last"),
    ("joined.tar", "tar cf a first; tar cf b last; cat a b > $OUT"),
    ("prefixed.tar", "tar c last | cat noise - > $OUT"),
    ("streams.tar.gz", "tar cf t first last; (head -c 512 t | gzip; tail -c +513 t | gzip) > $OUT"),
    ("streams.gz", "split -n 2 last; gzip -c xaa xab > $OUT"),
    ("padded.gz", "(gzip < first; head -c 999 /dev/zero; gzip < last) > $OUT"),
    ("no-trailer.gz", "gzip < last | head -c -8 > $OUT"),
    ("plain.tar.bz2", "tar c first last | bzip2 > $OUT"),
    ("streams.bz2", "split -n 2 last; (bzip2 < /dev/null; bzip2 -c xaa xab) > $OUT"),
    ("blocks.tar.xz", "tar c first last | xz -1 --block-size=4096 --check=sha256 > $OUT"),
    ("filtered.xz", "xz --x86 --lzma2=preset=1 < last > $OUT"),
    ("padded.xz", "split -n 2 last; (xz -1 < xaa; head -c 4096 /dev/zero; xz -1 < xab) > $OUT"),
    ("plain.lzma", "xz -1 --format=lzma < last > $OUT"),
    ("prefixed.lzma", "xz -1 --format=lzma < last | cat noise - > $OUT"),
    ("tuned.lzma", "xz --format=lzma --lzma1=preset=1,lc=1,pb=0 < last > $OUT"),
    ("plain.tar.lz", "bsdtar --lzip -cf $OUT first last"),
    ("joined.tar.lz", "bsdtar --lzip -cf a first; bsdtar --lzip -cf b last; cat a b > $OUT"),
    ("plain.tar.zst", "tar c first last | zstd > $OUT"),
    ("long-window.zst", "zstd --long=27 < last > $OUT"),
    ("streams.zst", r"split -n 2 last; (printf 'P*M\030\0\0\0\0'; zstd -c xaa xab) > $OUT"),
    ("appended.zst", "zstd < last | cat noise - > $OUT"),
    ("linked.lz4", "lz4 -B4 -BD -BX < last > $OUT"),
    ("streams.lz4", "split -n 12 last; for piece in x??; do lz4 < $piece; done > $OUT"),
    ("legacy.lz4", "lz4 -l < last > $OUT"),
    ("disc.iso", "bsdtar --format iso9660 -cf $OUT first last"),
    ("binary.shar", "bsdtar --format shardump -cf $OUT first last"),
    ("zlib.xar", "bsdtar --format xar -cf $OUT first last"),
    ("bzip2.xar", "bsdtar --format xar --options xar:compression=bzip2 -cf $OUT first last"),
    ("object.rtf", r"(printf %s '{\rtf1{\object{\*\objdata '; od -An -v -tx1 last; echo '}}}') > $OUT"),
    ("newc.cpio", "bsdtar --format newc -cf $OUT first last"),
    ("odc.cpio", "bsdtar --format odc -cf $OUT first last"),
    ("binary.cpio", "bsdtar --format bin -cf $OUT first last"),
    ("gnu.ar", "mv last a-name-of-more-than-16; ar rcS $OUT first a-name*"),
    ("bsd.ar", "mv last a-name-of-more-than-16; bsdtar --format arbsd -cf $OUT first a-name*"),
    ("package.deb", "echo 2.0 > debian-binary; tar cJf data.tar.xz last; ar rcS $OUT debian-binary data.tar.xz"),
];

pub fn pack((name, script): Recipe, last: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    for (input, bytes) in [("first", &text(0)[..]), ("noise", &noise(70_000)), ("last", last)] {
        fs::write(folder.path().join(input), bytes).unwrap();
    }
    let mut shell = Command::new("sh");
    let output =
        shell.args(["-ec", script]).env("OUT", name).current_dir(&folder).stdin(Stdio::null()).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !errors.contains("not found"), "`{script}`, which needs {TOOLS}: {errors}");
    fs::read(folder.path().join(name)).unwrap()
}

/// A text that archivers compress, and that differs for each `number`.
pub fn text(number: u64) -> Vec<u8> {
    (0..40).flat_map(|line| format!("This is line {line} of letter {number}.\n").into_bytes()).collect()
}

pub fn noise(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    bytes
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Numbers in little-endian order, each with its width in bytes.
fn fields(fields: &[(usize, usize)]) -> Vec<u8> {
    fields.iter().flat_map(|&(value, width)| value.to_le_bytes().into_iter().take(width)).collect()
}

/// A regular ZIP of deflated members.
pub fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let (mut body, mut directory) = (Vec::new(), Vec::new());
    for (name, content) in members {
        let gzip = gzipped(content);
        let (packed, crc) = (&gzip[10..gzip.len() - 8], crc32fast::hash(content) as usize);
        let sizes = [(crc, 4), (packed.len(), 4), (content.len(), 4), (name.len(), 2), (0, 2)];
        let common = [fields(&[(20, 2), (0, 2), (8, 2), (0x21_0000, 4)]), fields(&sizes)].concat();
        let place = fields(&[(0, 6), (0, 4), (body.len(), 4)]);
        directory.extend([b"PK\x01\x02\x14\0", &common[..], &place, name.as_bytes()].concat());
        body.extend([b"PK\x03\x04", &common[..], name.as_bytes(), packed].concat());
    }
    let end = fields(&[(0, 4), (members.len(), 2), (members.len(), 2), (directory.len(), 4), (body.len(), 4), (0, 2)]);
    [&body[..], &directory, b"PK\x05\x06", &end].concat()
}

/// A RAR 4 of stored members, each with its flags. No free tool writes RAR.
pub fn rar(members: &[(&str, usize, &[u8])]) -> Vec<u8> {
    let block = |kind: usize, flags: usize, rest: &[u8]| {
        let header = [&fields(&[(kind, 1), (flags, 2), (7 + rest.len(), 2)])[..], rest].concat();
        [fields(&[(crc32fast::hash(&header) as usize, 2)]), header].concat()
    };
    let mut archive = [&b"Rar!\x1a\x07\0"[..], &block(0x73, 0, &[0; 6])].concat();
    for &(name, flags, content) in members {
        let (len, crc) = (content.len(), crc32fast::hash(content) as usize);
        let file =
            fields(&[(len, 4), (len, 4), (2, 1), (crc, 4), (0, 4), (29, 1), (0x30, 1), (name.len(), 2), (32, 4)]);
        archive.extend(block(0x74, 0x8000 | flags, &[&file, name.as_bytes()].concat()));
        archive.extend(content);
    }
    [archive, block(0x7b, 0, &[])].concat()
}

/// A cabinet of one folder, whose blocks are stored, packed as MSZIP with references into the block before, or LZX.
pub fn cab(members: &[(&str, &[u8])], method: usize) -> Vec<u8> {
    let (mut entries, mut content, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
    for (name, bytes) in members {
        entries.extend([&fields(&[(bytes.len(), 4), (content.len(), 4), (0, 8)]), name.as_bytes(), b"\0"].concat());
        content.extend(*bytes);
    }
    let mut before = &[][..];
    for block in content.chunks(32 << 10) {
        let (mut deflater, mut mszip) = (flate2::Compress::new(Compression::default(), false), b"CK".to_vec());
        mszip.reserve(64 << 10);
        deflater.set_dictionary(std::mem::replace(&mut before, block)).unwrap();
        deflater.compress_vec(block, &mut mszip, flate2::FlushCompress::Finish).unwrap();
        let lzx = lzx(block, blocks.is_empty());
        let packed = [block, &mszip, block, &lzx][method];
        blocks.extend([&fields(&[(0, 4), (packed.len(), 2), (block.len(), 2)]), packed].concat());
    }
    let start = 44 + entries.len();
    let header = fields(&[(0, 4), (start + blocks.len(), 8), (44, 8), (0x103, 2), (1, 2), (members.len(), 2), (0, 6)]);
    let folder = fields(&[(start, 4), (content.len().div_ceil(32 << 10), 2), (method, 1), (15, 1)]);
    [&b"MSCF"[..], &header, &folder, &entries, &blocks].concat()
}

/// One uncompressed block of LZX. The first of a stream has one more bit before its kind and length.
fn lzx(block: &[u8], is_first: bool) -> Vec<u8> {
    let bits = (3 << 24 | block.len()) << if is_first { 4 } else { 5 };
    [&fields(&[(bits >> 16, 2), (bits, 2), (1, 4), (1, 4), (1, 4)]), block, &[0; 2][..block.len() % 2]].concat()
}

/// A help file of one member, in LZX frames that each start afresh.
pub fn chm(content: &[u8]) -> Vec<u8> {
    const FRAME: usize = 32 << 10;
    let frames: Vec<_> =
        content.chunks(FRAME).map(|it| lzx(&[it, &vec![0; FRAME - it.len()]].concat(), true)).collect();
    let (count, packed) = (frames.len(), frames.concat());
    let control = [&fields(&[(6, 4)])[..], b"LZXC", &fields(&[(2, 4), (1, 4), (1, 4), (1, 8)])].concat();
    let table = [(2, 4), (count, 4), (8, 4), (40, 4), (content.len(), 8), (packed.len(), 8), (FRAME, 8)];
    let starts: Vec<_> = (0..count).map(|frame| (frame * frames[0].len(), 8)).collect();
    let table = fields(&[&table[..], &starts].concat());
    let number = |value: usize| [21, 14, 7, 0].map(|by| (value >> by) as u8 & 0x7f | if by > 0 { 0x80 } else { 0 });
    let entry = |name: &str, section, start, len| {
        [&[name.len() as u8], name.as_bytes(), &[section], &number(start), &number(len)].concat()
    };
    let (mut listing, mut stored) = (entry("/last", 1, 0, content.len()), Vec::new());
    let table_name = "Transform/{7FC28940-9D31-11D0-9B27-00A0C91E9C7C}/InstanceData/ResetTable";
    for (name, bytes) in [("Content", packed), ("ControlData", control), (table_name, table)] {
        listing.extend(entry(&format!("::DataSpace/Storage/MSCompressed/{name}"), 0, stored.len(), bytes.len()));
        stored.extend(bytes);
    }
    let padded = |bytes: &[&[u8]], len: usize| [bytes.concat(), vec![0; len - bytes.concat().len()]].concat();
    let chunk = padded(&[b"PMGL", &fields(&[(4096 - 20 - listing.len(), 8), (usize::MAX, 8)]), &listing], 4096);
    let directory = [padded(&[b"ITSP", &fields(&[(1, 4), (84, 4), (10, 4), (4096, 4)])], 84), chunk].concat();
    let places = fields(&[(96, 8), (directory.len(), 8), (96 + directory.len(), 8)]);
    [padded(&[b"ITSF", &fields(&[(3, 4), (96, 4)])], 72), places, directory, stored].concat()
}

/// An ARJ of one stored member, whose header names these flags and this method.
pub fn arj(content: &[u8], flags: usize, method: usize) -> Vec<u8> {
    let header = |flags, method, kind, content: &[u8]| {
        let (len, crc) = (content.len(), crc32fast::hash(content) as usize);
        let start =
            [(30, 1), (11, 1), (1, 2), (flags, 1), (method, 1), (kind, 6), (len, 4), (len, 4), (crc, 4), (0, 6)];
        let header = [&fields(&start)[..], b"last\0\0"].concat();
        let crc = crc32fast::hash(&header) as usize;
        [&b"\x60\xea"[..], &fields(&[(header.len(), 2)]), &header, &fields(&[(crc, 6)]), content].concat()
    };
    [&header(0, 0, 2, b"")[..], &header(flags, method, 0, content), b"\x60\xea\0\0"].concat()
}

/// An LHA of one stored member.
pub fn lha(content: &[u8]) -> Vec<u8> {
    let sizes = fields(&[(content.len(), 4), (content.len(), 4), (0, 4), (0x20, 2), (4, 1)]);
    let header = [&b"-lh0-"[..], &sizes, b"last\0\0"].concat();
    let sum = header.iter().fold(0_u8, |sum, &byte| sum.wrapping_add(byte));
    [&[header.len() as u8, sum][..], &header, content, &[0]].concat()
}

pub fn one_note(content: &[u8]) -> Vec<u8> {
    let [section, file] =
        ["e4525c7b8cd8a74daeb15378d02996d3", "e716e3bd65261145a4c48d4d0b7a9eac"].map(|id| hex::decode(id).unwrap());
    [&section[..], &[0; 1024], &file, &fields(&[(content.len(), 8), (0, 8), (0, 4)]), content, &[0; 16]].concat()
}

/// Outlook's winmail.dat, with one attribute of an attachment.
pub fn tnef(attribute: usize, value: &[u8]) -> Vec<u8> {
    [&b"\x78\x9f\x3e\x22\0\0\x02"[..], &fields(&[(attribute, 2), (6, 2), (value.len(), 4)]), value, &[0; 2]].concat()
}
