//! What is opened, what is handed back, and how parts are named.

use lazaretto_unpack::{Unread, Wanted};

use crate::pack::{IRREGULAR, REGULAR, cab, gzipped, noise, pack, rar, text, zipped};
use crate::report::Report;

#[test]
fn a_regular_container_costs_one_scan() {
    for &recipe in REGULAR {
        let file = pack(recipe, &text(1));
        let report = Report::of(&file, Wanted::Doubtful);
        assert_eq!((report.unread(), report.handed_back().count()), (vec![], 0), "{}", recipe.0);
        assert!(Report::of(&file, Wanted::All).hands_back(&text(1)), "{}", recipe.0);
    }
}

#[test]
fn an_irregular_container_hands_back_its_members() {
    let wrong = IRREGULAR.iter().filter(|&&recipe| {
        let report = Report::of(&pack(recipe, &text(1)), Wanted::Doubtful);
        // A tar or ZIP that comes out of it is handed back whole, and clamd opens that.
        let holds_it = |bytes| Report::of(bytes, Wanted::All).hands_back(&text(1));
        !report.unread().is_empty() || !(report.hands_back(&text(1)) || report.handed_back().any(holds_it))
    });
    assert_eq!(wrong.map(|recipe| recipe.0).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn joined_streams_are_handed_back_together_and_each_alone() {
    let report = Report::of(&[gzipped(&text(1)), gzipped(&text(2))].concat(), Wanted::Doubtful);
    assert_eq!(report.handed_back().collect::<Vec<_>>(), [[text(1), text(2)].concat(), text(1), text(2)]);
}

#[test]
fn a_rar_is_opened_wherever_it_starts() {
    let archive = rar(&[("a.txt", 0, &text(1)), ("b.txt", 0, &text(2))]);
    for prefix in [0, 5000] {
        let report = Report::of(&[noise(prefix), archive.clone(), gzipped(&text(3))].concat(), Wanted::Doubtful);
        assert_eq!((report.paths(), report.unread()), (vec!["a.txt", "b.txt", "content"], vec![]));
        assert!((1..=3).all(|number| report.hands_back(&text(number))));
    }
}

#[test]
fn a_rar_member_is_read_beside_one_that_is_not() {
    for (flags, why) in [(4, Unread::Encrypted), (2, Unread::UnsupportedContainer)] {
        let report = Report::of(&rar(&[("a", flags, &[7; 32]), ("b", 0, &text(1))]), Wanted::Doubtful);
        assert_eq!(report.parts[0].0.unread, Some(why));
        assert!(report.hands_back(&text(1)));
    }
}

#[test]
fn a_cabinet_is_opened_unless_it_is_packed_with_quantum() {
    let long = text(1).repeat(100);
    let cabinet = |method| cab(&[("long.txt", &long), ("short.txt", &text(2))], method);
    for file in [cabinet(0), cabinet(1), [noise(5000), cabinet(1)].concat()] {
        let report = Report::of(&file, Wanted::Doubtful);
        assert!(report.hands_back(&long) && report.hands_back(&text(2)));
        assert_eq!((report.unread(), report.summary.opaque), (vec![], false));
    }
    let lzx = Report::of(&cabinet(3), Wanted::Doubtful);
    assert_eq!((lzx.unread(), lzx.summary.opaque, lzx.hands_back(&long)), (vec![], true, true));
    assert_eq!(Report::of(&cabinet(2), Wanted::Doubtful).unread(), [Unread::UnsupportedContainer]);
    assert_eq!(Report::of(&cabinet(1)[..300], Wanted::Doubtful).unread(), [Unread::UnsupportedContainer]);
}

#[test]
fn a_large_part_goes_by_itself() {
    let large = vec![0; 9 << 20];
    let report = Report::of(&zipped(&[("small", &text(1)), ("large", &large)]), Wanted::Doubtful);
    assert!(report.hands_back(&large) && report.handed_back().count() == 1);
}

#[test]
fn false_starts_that_cost_little_are_not_held() {
    for magic in [&b"\x60\xea"[..], b"07", b"PK\x03\x04\0\0\0\0"] {
        let report = Report::of(&[noise(9), magic.repeat(20_000)].concat(), Wanted::Doubtful);
        assert_eq!(report.unread(), [], "{}", magic.escape_ascii());
    }
}

#[test]
fn copies_are_listed_and_handed_back_once() {
    let report = Report::of(&rar(&[("a", 0, &text(1)), ("b", 0, &text(1))]), Wanted::Doubtful);
    assert_eq!((report.paths(), report.handed_back().count()), (vec!["a", "b"], 1));
}

#[test]
fn parts_come_before_their_container_and_have_plain_paths() {
    let inner = zipped(&[("new\nline.txt", &text(1)), (&"long/".repeat(900), &text(2))]);
    let report = Report::of(&zipped(&[("inner.zip", &inner)]), Wanted::Nothing);
    let [first, long, container] = report.paths()[..] else { panic!("{:?}", report.paths()) };
    assert_eq!((first, container), ("inner.zip/new\u{fffd}line.txt", "inner.zip"));
    assert!(long.len() <= 1024);
    let (part, bytes) = &report.parts[0];
    assert_eq!((part.depth, part.size_bytes, bytes.len()), (2, text(1).len() as u64, 0));
}

#[test]
fn a_magic_number_amid_other_bytes_is_no_container() {
    let magics = b"PK\x03\x04|PK\x05\x06|Rar!\x1a\x07\0|Rar!\x1a\x07\x01\0|7z\xbc\xaf\x27\x1c|\x1f\x8b\x08|BZh91AY&SY|\
        \xfd7zXZ\0|LZIP\x01|\x28\xb5\x2f\xfd|\x04\x22\x4d\x18|ustar\0|!<arch>\n|070701|MSCF\0\0\0\0|\x60\xea|\
        -lh5-|\x55\xaa";
    for magic in magics.split(|&byte| byte == b'|') {
        for after in [noise(2000), vec![0; 2000], text(1)] {
            let report = Report::of(&[&noise(510)[..], magic, &after].concat(), Wanted::Doubtful);
            assert_eq!((report.unread(), report.summary.opaque), (vec![], false), "{}", magic.escape_ascii());
        }
    }
}

#[test]
fn a_file_with_holes_is_put_together() {
    let whole = [text(1), vec![0; (1 << 20) - text(1).len()], text(0), vec![0; (1 << 20) - text(0).len()]].concat();
    let versions = ["0.0", "0.1", "1.0"].map(|it| format!("tar --format=pax -S --sparse-version={it}"));
    for program in versions.into_iter().chain(["bsdtar".to_owned()]) {
        let script = format!("truncate -s 1M last; cat first >> last; truncate -s 2M last; {program} -cf $OUT last");
        let file = pack(("sparse.tar", script.leak()), &text(1));
        let report = Report::of(&file, Wanted::Doubtful);
        assert!(file.len() < 1 << 20 && report.unread().is_empty() && report.hands_back(&whole), "{program}");
    }
}

#[test]
fn the_texts_of_a_shell_archive_are_taken_out() {
    let recipe = ("a.shar", "bsdtar --format shar -cf $OUT first last");
    for content in [&text(1)[..], b"One line with no line break"] {
        let report = Report::of(&pack(recipe, content), Wanted::Doubtful);
        assert!(report.hands_back(&text(0)) && report.hands_back(content));
        assert_eq!(report.paths()[..2], ["first", "last"]);
    }
}

#[test]
fn an_armored_message_that_is_not_encrypted_is_opened() {
    let packet = [&b"\xad\x05\x3cb\0\0\0\0\0"[..], &noise(0x53c - 6)].concat();
    let script = r"(echo -----BEGIN PGP MESSAGE-----; printf 'Comment: A note\n\n'; base64 last; echo =AAAA) > $OUT";
    let report = Report::of(&pack(("a.asc", script), &packet), Wanted::Doubtful);
    assert!(report.unread().is_empty() && report.hands_back(&packet[9..]));
}

#[test]
fn json_is_opened_after_a_comment() {
    let json = pack(("a.json", r#"echo "{\"file\": \"$(base64 -w0 last)\"}" > $OUT"#), &text(1));
    let long = format!("/* {} */", "A note. ".repeat(9000));
    for start in ["// A 3\" disk\n", "/* \" */ ", "# \"\n", "```json\n", &long] {
        assert!(Report::of(&[start.as_bytes(), &json].concat(), Wanted::Doubtful).hands_back(&text(1)), "{start}");
    }
}
