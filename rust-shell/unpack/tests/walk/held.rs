//! What nobody can open is reported, at any depth.

use lazaretto_unpack::{Unread, Wanted};

use crate::pack::{Recipe, gzipped, pack, text, zipped};
use crate::report::Report;

const UNSUPPORTED: &[Recipe] = &[
    ("cut-in-a-member.zip", "zip a.zip first last; head -c 120 a.zip > $OUT"),
    ("first-part.z01", "zip -s 64k a.zip noise last; mv a.z01 $OUT"),
    ("last-part.zip", "zip -s 64k $OUT noise last"),
    ("truncated.7z", "7z a a.7z last; head -c -9 a.7z > $OUT"),
    ("truncated.xz", "xz -1 < first | head -c -60 > $OUT"),
    ("truncated.bz2", "bzip2 < first | head -c -40 > $OUT"),
    ("truncated.zst", "zstd < first | head -c -40 > $OUT"),
    ("truncated.xar", "bsdtar --format xar -cf a last; head -c 99 a > $OUT"),
    ("plain.tar.Z", "bsdtar -Z -cf $OUT last"),
    ("image.wim", "7z a $OUT last"),
];

const ENCRYPTED: &[Recipe] = &[
    ("zipcrypto.zip", "zip -P secret $OUT last"),
    ("aes.zip", "7z a -mem=AES256 -psecret $OUT last"),
    ("prefixed.zip", "zip -P secret a.zip last; cat noise a.zip > $OUT"),
    ("password.7z", "7z a -psecret $OUT first last"),
    ("password-on-names.7z", "7z a -psecret -mhe $OUT first last"),
    ("openssl.enc", "openssl enc -aes-256-cbc -pbkdf2 -k secret < last > $OUT"),
    ("openssl.txt", "openssl enc -a -aes-256-cbc -pbkdf2 -k secret < last > $OUT"),
];

/// Formats whose tools are not worth installing, each with the offset of its magic number.
const UNSUPPORTED_STARTS: &[(&str, usize, &[u8])] = &[
    ("plain.lzo", 0, b"\x89LZO\0\r\n\x1a\n"),
    ("framed.sz", 0, b"\xff\x06\0\0sNaPpY"),
    ("package.rpm", 0, b"\xed\xab\xee\xdb"),
    ("plain.ace", 7, b"**ACE**"),
    ("plain.zpaq", 0, b"zPQ\x02"),
    ("plain.sit", 0, b"StuffIt (c)"),
    ("empty.cab", 0, b"MSCF"),
    ("damaged.rar", 0, b"Rar!\x1a\x07\x01\0"),
    ("disk.vhd", 0, b"conectix"),
    ("disk.vhdx", 0, b"vhdxfile"),
    ("disk.vmdk", 0, b"KDMV\x01"),
    ("disk.qcow2", 0, b"QFI\xfb"),
    ("disk.squashfs", 0, b"hsqs"),
    ("disk.ntfs", 3, b"NTFS    "),
    ("disk.fat", 54, b"FAT16   "),
    ("disk.gpt", 512, b"EFI PART\0\0\x01\0"),
    ("disk.mbr", 494, b"\x80\0\0\0\x83\0\0\0\x01\0\0\0\x01\0\0\0\x55\xaa"),
    ("disc.udf", 34816, b"\0NSR02\x01"),
];

const ENCRYPTED_STARTS: &[(&str, usize, &[u8])] = &[
    ("secret.age", 0, b"age-encryption.org/v1\n"),
    ("secret.asc", 0, b"-----BEGIN PGP MESSAGE-----\n"),
    ("secret.gpg", 0, b"\x8c\x0d\x04\x09\x03\x02"),
    ("secret.luks", 0, b"LUKS\xba\xbe"),
];

fn assert_held(recipes: &[Recipe], starts: &[(&str, usize, &[u8])], why: Unread) {
    let packed = recipes.iter().map(|&recipe| (recipe.0, pack(recipe, &text(1))));
    let started = starts.iter().map(|&(name, at, magic)| (name, [&vec![0; at], magic, &[0; 1024]].concat()));
    let wrong = packed.chain(started).filter(|(_, file)| {
        let nested = Report::of(&zipped(&[("inner.gz", &gzipped(file)), ("beside", &text(2))]), Wanted::All);
        let is_named =
            nested.parts.iter().any(|(part, _)| part.unread == Some(why) && part.path.starts_with("inner.gz/"));
        Report::of(file, Wanted::Doubtful).unread() != [why] || !is_named || !nested.hands_back(&text(2))
    });
    assert_eq!(wrong.map(|(name, _)| name).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn what_cannot_be_opened_is_unsupported() {
    assert_held(UNSUPPORTED, UNSUPPORTED_STARTS, Unread::UnsupportedContainer);
}

#[test]
fn what_needs_a_key_is_encrypted() {
    assert_held(ENCRYPTED, ENCRYPTED_STARTS, Unread::Encrypted);
}

#[test]
fn a_text_that_starts_like_a_container_is_not_held() {
    for start in
        ["ID3,name", "BZh1", "Salted__ nuts", "vhdxfile", "bvx1", "StuffIt!", "070701", "LZIP", "MSCF", "MZ", "hsqs"]
    {
        assert_eq!(Report::of(&[start.as_bytes(), &text(1)].concat(), Wanted::Doubtful).unread(), [], "{start}");
    }
}
