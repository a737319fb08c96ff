//! `lazaretto import`.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use lazaretto_devstack::Child;
use nix::sys::signal::Signal;
use object_store::ObjectStoreExt;
use serde_json::{Value, json};

use crate::support::api::outcome;
use crate::support::{Backend, MIB, Stack, eicar};

/// From each old path to its line.
fn map(stack: &Stack) -> BTreeMap<String, Value> {
    let text = fs::read_to_string(stack.path("import-map.ndjson")).unwrap();
    let lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.map(|line| (line["path"].as_str().unwrap().to_owned(), line)).collect()
}

#[tokio::test]
async fn ten_thousand_files_killed_halfway_and_run_again() {
    let stack = Stack::prepare(Backend::Folder).await;
    for number in 0..10_000 {
        let folder = stack.path(format!("old/case-{}", number / 500));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("{number}.txt")), format!("file {number}")).unwrap();
    }
    let first = Child::spawn(&mut stack.command(&["import", "old"]), &stack.path("import.log"), Signal::SIGKILL);
    stack.until_sql("select count(*) >= 5000 from quarantine.files", "t").await;
    drop(first.unwrap());

    let tally = stack.cli(&["import", "old", "--json"]).await.json();
    assert!(tally["imported"].as_u64() > Some(0) && tally["already_imported"].as_u64() >= Some(5000), "{tally}");
    let rows = "select (count(*), count(distinct sha256), bool_and(bulk and not final)) from quarantine.files";
    assert_eq!(stack.sql(rows).await, "(10000,10000,t)");
    let map = map(&stack);
    assert_eq!(
        (map.len(), stack.column(&map["case-3/1999.txt"], "(folder, name)").await),
        (10_000, "(case-3,1999.txt)".into())
    );
    assert!(stack.cli(&["reconcile", "--older-than", "0s"]).await.succeeds().out.contains("agree"));
}

#[tokio::test]
async fn what_cannot_be_imported_is_named_and_the_source_is_left_alone() {
    let stack = Stack::start().await;
    let old = stack.path("old");
    fs::create_dir(&old).unwrap();
    let large = vec![b'x'; MIB + 1];
    for (name, bytes) in
        [("note #1", &b"some text"[..]), ("bad", &eicar()), ("empty", b""), ("large", &large), ("a\nb", b"x")]
    {
        fs::write(old.join(name), bytes).unwrap();
    }
    fs::write(old.join(std::ffi::OsStr::from_bytes(b"caf\xe9")), "x").unwrap();
    std::os::unix::fs::symlink("../actor-key.pem", old.join("link")).unwrap();
    let listing = || {
        let entries = walkdir::WalkDir::new(&old).sort_by_file_name().into_iter().map(Result::unwrap);
        entries.map(|entry| (entry.metadata().unwrap().modified().unwrap(), entry.into_path())).collect::<Vec<_>>()
    };
    let before = listing();

    stack.cli(&["import", "old", "--map", "old/map"]).await.fails(2, "outside the source");
    stack.cli(&["import", "nowhere"]).await.fails(2, "not a folder");
    stack.cli(&["import", "old", "--tenant", "nobody"]).await.fails(2, "no tenant");
    stack.cli(&["import", "old"]).await.fails(1, "Imported 2, had 0 already, left out 5");
    let first = map(&stack);
    for (path, cause) in
        [("empty", "empty"), ("large", "larger"), ("a\nb", "control"), ("caf\u{fffd}", "UTF-8"), ("link", "link")]
    {
        assert!(first[path]["error"].as_str().unwrap().contains(cause), "{}", first[path]);
    }
    assert_eq!(outcome(&stack.api.settled(&first["bad"]).await), "infected malware_detected");
    assert_eq!(stack.api.content(&stack.api.settled(&first["note #1"]).await).await.text(), "some text");
    assert_eq!(listing(), before);

    fs::write(old.join("note #1"), "some other text").unwrap();
    stack.cli(&["import", "old"]).await.fails(1, "Imported 1, had 1 already");
    assert!(map(&stack)["bad"] == first["bad"] && map(&stack)["note #1"] != first["note #1"]);
}

mod s3 {
    use super::*;

    #[tokio::test]
    async fn a_prefix_is_imported_with_the_stores_credentials() {
        let mut stack = Stack::prepare(Backend::S3).await.running().await;
        let store = stack.settings["STORE"].clone();
        let source = store.replace("some/prefix", "old");
        stack.set("STORE", &source);
        let key = object_store::path::Path::parse("case 7/résumé 100%.txt").unwrap();
        stack.objects().put(&key, "some text".into()).await.unwrap();
        stack.set("STORE", &store);
        let folder_marker = format!("{}/case-8/", &source["s3://".len()..]);
        crate::support::minio::request("PUT", &folder_marker, &["--data-binary", ""]).await;

        stack.cli(&["import", &store.replace("/prefix", "")]).await.fails(2, "outside the source");
        for expected in [1, 0] {
            assert_eq!(stack.cli(&["import", &source, "--json"]).await.json()["imported"], expected);
        }
        let file = stack.api.settled(&map(&stack)["case 7/résumé 100%.txt"]).await;
        assert_eq!((&file["folder"], &file["name"]), (&json!("case 7"), &json!("résumé 100%.txt")));
        assert_eq!(stack.api.content(&file).await.text(), "some text");
    }
}
