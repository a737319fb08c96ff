//! Uploads whose right outcome is known, built at run time so that no malware sample is committed.

mod attachments;
mod documents;
pub mod workshop;

use lazaretto_clamd::samples::{SAMPLES, eicar};
use workshop::{Workshop, gzipped, noise, zipped};

pub struct Case {
    pub name: String,
    pub bytes: Vec<u8>,
    pub expect: Expect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    Clean,
    Infected,
    Encrypted,
    Unsupported,
    OverLimits,
    /// Infected or skipped, depending on what the engine can open.
    Held,
}

/// A file name, and the shell script that packs the files `first` and `last` into `$OUT`.
type Recipe = (&'static str, &'static str);

/// Clean when `last` is harmless, and infected when it is EICAR.
const OPENED: &[Recipe] = &[
    ("stored.zip", "zip -0 $OUT first last"),
    ("deflate.zip", "zip $OUT first last"),
    ("streamed.zip", "zip - first last | cat > $OUT"),
    ("deflate64.zip", "7z a -mm=Deflate64 $OUT first last"),
    ("bzip2.zip", "7z a -mm=BZip2 $OUT first last"),
    ("stored-zips.zip", "zip a.zip first; zip b.zip last; zip -0 $OUT a.zip b.zip first"),
    ("streamed-zips.zip", "zip a.zip first; zip b.zip last; zip - a.zip b.zip first | cat > $OUT"),
    ("zips.tar", "zip - first last | cat > a.zip; tar cf $OUT a.zip"),
    ("zips-v7.tar", "zip - first last | cat > a.zip; tar --format=v7 -cf $OUT a.zip"),
    ("plain.tar", "tar cf $OUT first last"),
    ("plain.tar.gz", "tar czf $OUT first last"),
    ("plain.tar.bz2", "tar c first last | bzip2 > $OUT"),
    ("plain.tar.xz", "tar c first last | xz -1 > $OUT"),
    ("blocks.tar.xz", "tar c first last | xz -1 --block-size=4096 --check=sha256 > $OUT"),
    ("two-members.tar.gz", "tar cf t first last; (head -c 512 t | gzip; tail -c +513 t | gzip) > $OUT"),
    ("one-member.7z", "7z a $OUT last"),
    ("one-member-ppmd.7z", "7z a -m0=PPMd $OUT last"),
    ("newc.cpio", "bsdtar --format newc -cf $OUT first last"),
    ("disc.iso", "bsdtar --format iso9660 -cf $OUT first last"),
    ("plain.xar", "bsdtar --format xar -cf $OUT first last"),
    ("attachment.pdf", "qpdf page.pdf --compress-streams=n --add-attachment last -- $OUT"),
    ("rewritten.pdf", "qpdf page.pdf --add-attachment last -- a.pdf; qpdf a.pdf --object-streams=generate $OUT"),
    ("owner-password.pdf", "qpdf page.pdf --add-attachment last -- a.pdf; qpdf a.pdf --encrypt '' owner 256 -- $OUT"),
    ("lzma.zip", "7z a -mm=LZMA $OUT first last"),
    ("ppmd.zip", "7z a -mm=PPMd $OUT first last"),
    ("xz-in-later-member.zip", "zip $OUT last; 7z a -mm=xz $OUT first"),
    ("zip64.zip", "zip -fz $OUT first last"),
    ("zip64-streamed.zip", "zip -fz - first last | cat > $OUT"),
    ("from-a-pipe.zip", "cat last | zip $OUT -"),
    ("truncated.zip", "zip a.zip first last; head -c -30 a.zip > $OUT"),
    ("joined.zip", "zip a.zip first; zip b.zip last; cat a.zip b.zip > $OUT"),
    ("prefixed.zip", "zip - last | cat noise - > $OUT"),
    ("surrounded.zip", "zip - last | cat noise - noise > $OUT"),
    ("two-members.7z", "7z a $OUT first last"),
    ("bzip2.7z", "7z a -m0=BZip2 $OUT last"),
    ("deflate.7z", "7z a -m0=Deflate $OUT last"),
    ("deflate64.7z", "7z a -m0=Deflate64 $OUT first last"),
    ("text.shar", "bsdtar --format shar -cf $OUT first last"),
    ("sparse.tar", "truncate -s 1M first; bsdtar -cf $OUT first last"),
    ("link.html", r#"echo "<html><a href='data:;base64,$(zstd < last | base64)'>" > $OUT"#),
    ("delta.7z", "7z a -mf=Delta:4 $OUT last"),
    ("prefixed.7z", "7z a -m0=BZip2 a.7z last; cat noise a.7z > $OUT"),
    ("zip-appended.7z", "7z a -m0=BZip2 a.7z last; zip a.zip first; cat a.7z a.zip noise > $OUT"),
    ("two-streams.bz2", "(bzip2 < first; bzip2 < last) > $OUT"),
    ("empty-first-stream.bz2", "(bzip2 < /dev/null; bzip2 < last) > $OUT"),
    ("padded-streams.xz", "xz -1 < first > $OUT; truncate -s 256K $OUT; xz -1 < last >> $OUT"),
    ("named-like-a-tiff.tar", "mv first MMS.txt; tar cf $OUT MMS.txt last"),
    ("named-like-a-bitmap-v7.tar", "mv first BMI.txt; tar --format=v7 -cf $OUT BMI.txt last"),
    ("plain.tar.zst", "tar c first last | zstd > $OUT"),
    ("skippable-frame.zst", r"(printf 'P*M\030\0\0\0\0'; zstd < last) > $OUT"),
    ("frame.lz4", "lz4 < last > $OUT"),
    ("legacy.lz4", "lz4 -l < last > $OUT"),
    ("plain.lzma", "xz -1 --format=lzma < last > $OUT"),
    ("tuned.lzma", "xz --format=lzma --lzma1=preset=1,lc=1,pb=0 < last > $OUT"),
    ("plain.tar.lz", "bsdtar --lzip -cf $OUT last"),
    ("package.deb", "bsdtar --format ar -cf $OUT last"),
    ("id3-prefix.mp3", "zip a.zip last; printf ID3 | cat - a.zip > $OUT"),
    ("packed-attachment.pdf", "qpdf page.pdf --add-attachment last -- $OUT"),
];

const UNSUPPORTED: &[Recipe] = &[
    ("first-part.z01", "zip -s 64k a.zip noise last; mv a.z01 $OUT"),
    ("last-part.zip", "zip -s 64k $OUT noise last"),
    ("truncated.7z", "7z a a.7z last; head -c -9 a.7z > $OUT"),
    ("truncated.xz", "xz -1 < first | head -c -40 > $OUT"),
    ("plain.tar.Z", "bsdtar -Z -cf $OUT last"),
    ("image.wim", "7z a $OUT last"),
    (
        "partial.eml",
        r"printf 'From: a@example.org\nContent-Type: message/partial; id=a; number=1\n\n' | cat - last > $OUT",
    ),
];

/// What clamd leaves shut, and the unpacker opens. Each script writes the file `inner`.
const SHUT_TO_CLAMD: &[Recipe] = &[
    ("zstd", "zstd < last > inner"),
    ("lzma", "xz --format=lzma < last > inner"),
    ("lzma-zip", "7z a -mm=LZMA a.zip first last; mv a.zip inner"),
    ("zip64", "zip -fz a.zip first last; mv a.zip inner"),
    ("7z", "7z a -m0=BZip2 a.7z first last; mv a.7z inner"),
    ("streams", "(bzip2 < first; bzip2 < last) > inner"),
    ("attachment", "qpdf page.pdf --add-attachment last -- inner"),
    ("id3", "xz --format=lzma < last > a; printf ID3 | cat - a > inner"),
    ("p7m", "sign -outform DER > inner"),
    ("streamed-p7m", "sign -outform DER -stream > inner"),
    ("base64-p7m", "sign -outform DER | base64 > inner"),
    ("invoice", r#"tag=EmbeddedDocumentBinaryObject; echo "<a><$tag>$(base64 last)</$tag></a>" > inner"#),
    ("shar", "bsdtar --format shar -cf inner last"),
    ("prefixed-zip", "7z a -mm=LZMA a.zip last; cat first a.zip > inner"),
];

/// Defines `sign`, which wraps `last` in a signed envelope.
const SIGN: &str = "sign() { openssl ecparam -name prime256v1 -genkey -out key; \
    openssl req -x509 -key key -subj /CN=a -out cert; \
    openssl cms -sign -binary -nodetach -signer cert -inkey key -in last $@; }";

const ENCRYPTED: &[Recipe] = &[
    ("zipcrypto.zip", "zip -P secret $OUT last"),
    ("aes.zip", "7z a -mem=AES256 -psecret $OUT last"),
    ("password.7z", "7z a -psecret $OUT first last"),
    ("password-on-names.7z", "7z a -psecret -mhe $OUT first last"),
    ("password.pdf", "qpdf page.pdf --encrypt user owner 256 -- $OUT"),
    ("openssl.enc", "openssl enc -aes-256-cbc -pbkdf2 -k secret < last > $OUT"),
    ("cms.pem", "openssl cms -encrypt -aes256 -pwri_password secret -outform PEM < last > $OUT"),
    ("streamed-cms.pem", "openssl cms -encrypt -aes256 -pwri_password secret -stream -outform PEM < last > $OUT"),
    (
        "shared-key.cms",
        "openssl cms -EncryptedData_encrypt -aes128 -secretkey $(printf %032d 1) -outform DER < last > $OUT",
    ),
];

/// Formats whose tools are not worth installing: only their magic number is flagged, so only that is written.
const MAGIC_NUMBERS: &[(&str, usize, &[u8], Expect)] = &[
    ("plain.lzo", 0, b"\x89LZO\0\r\n\x1a\n", Expect::Unsupported),
    ("framed.sz", 0, b"\xff\x06\0\0sNaPpY", Expect::Unsupported),
    ("package.rpm", 0, b"\xed\xab\xee\xdb", Expect::Unsupported),
    ("plain.ace", 7, b"**ACE**", Expect::Unsupported),
    ("plain.zpaq", 0, b"zPQ\x02", Expect::Unsupported),
    ("plain.sit", 0, b"StuffIt (c)", Expect::Unsupported),
    ("disk.vhd", 0, b"conectix", Expect::Unsupported),
    ("disk.vmdk", 0, b"KDMV\x01", Expect::Unsupported),
    ("disk.qcow2", 0, b"QFI\xfb", Expect::Unsupported),
    ("disk.squashfs", 0, b"hsqs", Expect::Unsupported),
    ("disk.ntfs", 3, b"NTFS    ", Expect::Unsupported),
    ("disc.udf", 34816, b"\0NSR02\x01", Expect::Unsupported),
    ("secret.age", 0, b"age-encryption.org/v1\n", Expect::Encrypted),
    ("secret.gpg", 0, b"\x8c\x0d\x04\x09\x03\x02", Expect::Encrypted),
    ("secret.luks", 0, b"LUKS\xba\xbe", Expect::Encrypted),
];

pub fn cases() -> Vec<Case> {
    let workshop = Workshop::new();
    let harmless = "A harmless line, repeated so that archivers compress it.\n".repeat(20).into_bytes();

    let mut opened = documents::ordinary();
    let mut held = documents::with_passwords();
    for &(name, script) in OPENED {
        opened.push(case(name, workshop.pack(name, script, &harmless), Expect::Clean));
        opened.push(case(format!("eicar-{name}"), workshop.pack(name, script, &eicar()), Expect::Infected));
    }
    for (recipes, expect) in [(UNSUPPORTED, Expect::Unsupported), (ENCRYPTED, Expect::Encrypted)] {
        held.extend(recipes.iter().map(|&(name, script)| case(name, workshop.pack(name, script, &harmless), expect)));
    }
    for &(name, offset, magic, expect) in MAGIC_NUMBERS {
        held.push(case(name, [&vec![0; offset][..], magic, &[0; 1024]].concat(), expect));
    }
    let wide_mail = probe("EICAR in a mail").into_iter().flat_map(|byte| [byte, 0]);
    opened.push(case("utf-16.eml", [0xff, 0xfe].into_iter().chain(wide_mail).collect(), Expect::Infected));
    opened.push(case("id3-column.csv", b"ID3,name\n".to_vec(), Expect::Clean));
    let mut hangul = probe("EICAR in a Hangul document");
    hangul[126] = 1;
    held.push(case("password.hwp", hangul, Expect::Encrypted));
    for (name, script) in SHUT_TO_CLAMD {
        let disc = format!("{SIGN}; {script}; bsdtar --format iso9660 -cf $OUT inner");
        opened.push(case(format!("{name}.iso"), workshop.pack("a", &disc, &harmless), Expect::Clean));
        opened.push(case(format!("eicar-{name}.iso"), workshop.pack("a", &disc, &eicar()), Expect::Infected));
        let inner = workshop.pack("inner", &format!("{SIGN}; {script}"), &eicar());
        opened.push(case(format!("{name}.szdd"), szdd(&inner), Expect::Held));
    }
    held.push(case("forty-deep.zip", (0..40).fold(harmless, |inner, _| zipped([("a", inner)])), Expect::OverLimits));

    let mut cases: Vec<Case> = held.iter().map(before_eicar).collect();
    for plain in opened.into_iter().chain(held).chain(attachments::cases()) {
        cases.extend([nested(&plain), plain]);
    }
    let empty_members = (0..10_001).map(|number| (number.to_string(), Vec::new()));
    cases.extend([
        case("eicar.com", eicar(), Expect::Infected),
        case("noise.bin", noise(4 << 20), Expect::Clean),
        case("too-many-members.zip", zipped(empty_members), Expect::OverLimits),
        case("member-of-2-GiB.zip", probe("a member that inflates past the limit"), Expect::OverLimits),
    ]);
    cases
}

fn case(name: impl Into<String>, bytes: Vec<u8>, expect: Expect) -> Case {
    Case { name: name.into(), bytes, expect }
}

/// Microsoft's compress, which only clamd opens. A byte of ones says that the next eight stand for themselves.
fn szdd(content: &[u8]) -> Vec<u8> {
    let header = [&b"SZDD\x88\xf0\x27\x33A\0"[..], &(content.len() as u32).to_le_bytes()].concat();
    header.into_iter().chain(content.chunks(8).flat_map(|eight| [&[0xff], eight].concat())).collect()
}

fn probe(name: &str) -> Vec<u8> {
    (SAMPLES.iter().find(|sample| sample.name == name).expect("a probe of that name").build)()
}

/// Depth changes no outcome.
fn nested(inner: &Case) -> Case {
    case(format!("{}.gz.zip", inner.name), zipped([("inner.gz", gzipped(&inner.bytes))]), inner.expect)
}

/// A detection outranks every reason to skip.
fn before_eicar(held: &Case) -> Case {
    let archive = zipped([("held", held.bytes.clone()), ("eicar", eicar())]);
    case(format!("{}-before-eicar.zip", held.name), archive, Expect::Infected)
}
