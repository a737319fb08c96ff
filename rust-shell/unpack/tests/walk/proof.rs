//! A signature on a part's SHA-256 shows whether clamd reached that part, by itself or because it was handed back.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use fastrand::Rng;
use lazaretto_unpack::{SMALL, Wanted, bundle};
use sha2::{Digest, Sha256};

use crate::clamd::Clamd;
use crate::pack::{IRREGULAR, REGULAR, arj, cab, chm, lha, noise, one_note, pack, rar, text, zipped};
use crate::report::Report;
use crate::zips::{END, ENTRY, LIES, LOCAL, lying};

struct Case {
    name: String,
    file: Vec<u8>,
    /// What was packed, which must be reached whether or not the walk reports it.
    packed: Option<Vec<u8>>,
}

fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// What the scans of a file and of its handed-back parts find. The small ones share a scan.
fn found(clamd: &Clamd, file: &[u8], wanted: Wanted) -> HashSet<String> {
    let report = Report::of(file, wanted);
    let (small, large): (Vec<_>, Vec<_>) = report.handed_back().partition(|bytes| bytes.len() <= SMALL);
    let bundled = (!small.is_empty()).then(|| bundle(small));
    large.into_iter().chain(bundled.as_deref()).chain([file]).flat_map(|bytes| clamd.scan(bytes)).collect()
}

/// Plants a signature on every part, and returns those that clamd would match alone and never met.
fn missed(cases: &[Case], wanted: Wanted) -> Vec<String> {
    let parts_of = |case: &Case| -> BTreeMap<_, _> {
        let parts = Report::of(&case.file, Wanted::All).parts.into_iter().map(|(part, bytes)| (part.path, bytes));
        let parts = parts.chain(case.packed.clone().map(|packed| ("what was packed".to_owned(), packed)));
        parts.filter(|(_, bytes)| !bytes.is_empty()).map(|(path, bytes)| (digest(&bytes), (path, bytes))).collect()
    };
    let parts: Vec<_> = cases.iter().map(parts_of).collect();
    let signatures: HashSet<_> =
        parts.iter().flatten().map(|(sha, (_, bytes))| format!("{sha}:{}:{sha}\n", bytes.len())).collect();
    let clamd = Clamd::start("hsb", &signatures.into_iter().collect::<String>());
    let (mut missed, mut proven) = (Vec::new(), 0);
    for (case, parts) in cases.iter().zip(&parts) {
        let found = found(&clamd, &case.file, wanted);
        for (sha, (path, bytes)) in parts {
            if found.contains(sha) {
                proven += 1;
            } else if clamd.scan(bytes).contains(sha) {
                missed.push(format!("{}: {path}", case.name));
            }
        }
    }
    println!("clamd reached {proven} parts of {} files", cases.len());
    assert!(proven + missed.len() > 0, "no signature matches");
    missed
}

/// The seeds 0 to `count`, or to the number in `SEEDS` for a longer run.
fn seeds(count: u64) -> std::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(count, |seeds| seeds.parse().expect("SEEDS is a number"))
}

/// Up to four containers around a text or some noise.
fn nested(seed: u64) -> Case {
    let mut random = Rng::with_seed(seed);
    let packed = if random.bool() { text(seed + 1) } else { [text(seed + 1), noise(random.usize(..99_000))].concat() };
    let (mut name, mut file) = (format!("seed {seed}"), packed.clone());
    for _ in 0..random.u8(1..=4) {
        let (layer, bytes) = match random.u8(..14) {
            0 => ("rar", rar(&[("last", 0, &file)])),
            1 if name.ends_with(char::is_numeric) => ("lying.zip", lying(*random.choice(LIES).unwrap(), &file)),
            2 => ("cab", cab(&[("last", &file)], *random.choice(&[0, 1, 3]).unwrap())),
            12 if random.bool() => ("arj", arj(&file, 0, 0)),
            12 => ("lha", lha(&file)),
            13 if random.bool() => ("chm", chm(&file)),
            13 => ("one", one_note(&file)),
            kind => {
                let recipe = *random.choice(if kind < 6 { REGULAR } else { IRREGULAR }).unwrap();
                (recipe.0, pack(recipe, &file))
            }
        };
        (name, file) = (format!("{name} in {layer}."), bytes);
    }
    Case { name, file, packed: Some(packed) }
}

#[test]
fn every_part_of_nested_containers_is_reached() {
    let cases: Vec<_> = seeds(120).map(nested).collect();
    let held = cases.iter().filter(|case| !Report::of(&case.file, Wanted::Nothing).unread().is_empty());
    assert_eq!(held.map(|case| &case.name).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(missed(&cases, Wanted::Doubtful), [""; 0]);
}

/// A change that makes clamd pass over a member must also make the walk doubt it.
#[test]
fn every_part_of_a_container_with_a_changed_header_is_reached() {
    let originals: Vec<_> = REGULAR.iter().map(|&recipe| (recipe.0, pack(recipe, &text(1)))).collect();
    let cases = seeds(1500).map(|seed| {
        let mut random = Rng::with_seed(seed);
        let (name, mut file) = random.choice(&originals).unwrap().clone();
        let find = |magic| memchr::memmem::find_iter(&file, magic);
        let tar_headers: Vec<_> = find(&b"ustar"[..]).map(|at| at - 257).collect();
        let zip_headers: Vec<_> = [LOCAL, ENTRY, END].into_iter().flat_map(find).chain([0]).collect();
        let value =
            *random.clone().choice(&[0, 1, 8, b' ', b'/', b'1', b'7', b'L', b'x', 0x80, 0xff, random.u8(..)]).unwrap();
        let at = if let Some(&header) = random.choice(&tar_headers) {
            let at = header
                + random.choice([0..4, 124..136, 156..157, 257..265]).and_then(|field| random.choice(field)).unwrap();
            file[at] = value;
            file[header + 148..header + 156].fill(b' ');
            let sum: u32 = file[header..header + 512].iter().map(|&byte| u32::from(byte)).sum();
            file[header + 148..header + 155].copy_from_slice(format!("{sum:06o}\0").as_bytes());
            at
        } else {
            let at = (random.choice(&zip_headers).unwrap() + random.usize(..52)).min(file.len() - 1);
            file[at] = value;
            at
        };
        Case { name: format!("{name} with {value} at {at}"), file, packed: None }
    });
    let passing: Vec<_> = cases.filter(|case| Report::of(&case.file, Wanted::Nothing).unread().is_empty()).collect();
    assert_eq!(missed(&passing, Wanted::Doubtful), [""; 0]);
}

#[test]
fn every_part_of_a_zip_with_odd_names_is_reached() {
    let long = "long".repeat(5000);
    let names =
        ["", "/", "folder/", "../up", "a\0b", "same", "same", "mimetype", "[Content_Types].xml", "word/", &long];
    let texts: Vec<_> = (0..names.len() as u64).map(text).collect();
    let members: Vec<_> = names.into_iter().zip(texts.iter().map(Vec::as_slice)).collect();
    let case = |first| Case { name: format!("from member {first}"), file: zipped(&members[first..]), packed: None };
    assert_eq!(missed(&(0..names.len()).map(case).collect::<Vec<_>>(), Wanted::Doubtful), [""; 0]);
}

#[test]
fn no_part_hides_another_in_a_bundle() {
    let clamd = Clamd::start("hsb", &format!("{}:{}:Planted\n", digest(&text(1)), text(1).len()));
    let tar = pack(REGULAR[5], &text(2));
    for first in [&b"EFI PART"[..], b"ID3", b"a", &[0; 1024], &tar, &tar[..600]] {
        assert!(clamd.scan(&bundle([first, &text(1)])).contains("Planted"), "{}", first.escape_ascii());
    }
}

#[test]
fn the_proof_fails_if_nothing_is_handed_back() {
    let case = Case { name: "a.zst".into(), file: pack(("a.zst", "zstd last -o $OUT"), &text(1)), packed: None };
    assert_eq!(missed(&[case], Wanted::Nothing), ["a.zst: content"]);
}

#[test]
fn bytes_that_clamd_ignores_meet_its_signatures() {
    let clamd = Clamd::start("ndb", &format!("Planted:0:*:{}\n", hex::encode(b"line 7 of letter 1.")));
    let image = [&b"BI\n/CS /RGB\nID\n"[..], &[0xff; 24]].concat();
    for start in
        [&b"ID3"[..], b"\xff\xfb\x90", b"OggS", b".RMF", b"SQLite format 3\0", b"SIP-HIT (SIP/H", b"SYMC\x01\0", &image]
    {
        let file = [start, &text(1)].concat();
        for file in [zipped(&[("member", &file)]), file] {
            assert!(found(&clamd, &file, Wanted::Doubtful).contains("Planted"), "{}", start.escape_ascii());
        }
    }
}

fn files_in(path: &Path) -> Vec<Case> {
    if path.is_dir() {
        return path.read_dir().unwrap().flat_map(|entry| files_in(&entry.unwrap().path())).collect();
    }
    vec![Case { name: path.display().to_string(), file: std::fs::read(path).unwrap(), packed: None }]
}

#[test]
#[ignore = "needs a folder of ordinary files in CORPUS"]
fn every_part_of_a_corpus_is_reached() {
    let cases = files_in(Path::new(&std::env::var_os("CORPUS").expect("CORPUS names a folder")));
    let held = cases.iter().filter(|case| !Report::of(&case.file, Wanted::Nothing).unread().is_empty());
    assert_eq!(held.map(|case| &case.name).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(missed(&cases, Wanted::Doubtful), [""; 0]);
}
