//! A scanner whose unpacker or clamd is in trouble passes nothing that was not read.

use std::process::Command;

use lazaretto_clamd::reply::Reply;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::corpus::workshop::{gzipped, zipped};
use crate::support::api::outcome;
use crate::support::{Backend, MIB, Ran, Stack, eicar, eventually};

pub fn unpackers(stack: &Stack) -> Vec<i32> {
    let threads = std::fs::read_dir(format!("/proc/{}/task", stack.server.as_ref().unwrap().id())).unwrap();
    let children = threads.flatten().flat_map(|thread| std::fs::read_to_string(thread.path().join("children")));
    children.collect::<String>().split_whitespace().map(|id| id.parse().unwrap()).collect()
}

fn tarred(content: &[u8]) -> Vec<u8> {
    let (mut archive, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_ustar());
    header.set_size(content.len() as u64);
    archive.append_data(&mut header, "member", content).unwrap();
    archive.into_inner().unwrap()
}

#[tokio::test]
async fn one_that_is_killed_in_mid_file_costs_an_attempt_and_passes_nothing() {
    let stack = Stack::start().await;
    stack.api.scanned("starts an unpacker").await;
    let ids = unpackers(&stack);
    let environment = std::fs::read(format!("/proc/{}/environ", ids[0])).unwrap_or_default();
    assert_eq!(String::from_utf8_lossy(&environment), "");
    ids.iter().for_each(|id| kill(Pid::from_raw(*id), Signal::SIGSTOP).unwrap());

    // Only the unpacker sees this member.
    let file = stack.api.upload([b"ID3", &zipped([("a", eicar())])[..]].concat()).await;
    eventually("it is claimed", async || stack.column(&file, "attempts").await == "1").await;
    tokio::time::sleep(std::time::Duration::from_millis(500)).await;
    assert_eq!(stack.column(&file, "scan_status").await, "pending");
    ids.iter().for_each(|id| kill(Pid::from_raw(*id), Signal::SIGKILL).unwrap());

    assert_eq!(outcome(&stack.api.settled(&file).await), "infected malware_detected");
    assert_eq!(stack.column(&file, "attempts").await, "2");
}

#[tokio::test]
async fn without_its_folder_the_scanner_is_unfit_and_files_wait() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.set("UNPACKER_FOLDER", stack.path("scratch").display());
    let stack = stack.running().await;
    let file = stack.api.upload("waits meanwhile").await;
    stack.until_sql("select problem from quarantine.scanner_status", "no_unpacker").await;
    stack.cli(&["doctor"]).await.fails(1, "correct `unpacker_folder`");

    std::fs::create_dir(stack.path("scratch")).unwrap();
    assert_eq!(outcome(&stack.api.settled(&file).await), "clean");
    stack.cli(&["doctor"]).await.fails(0, "confined by");
}

#[tokio::test]
async fn a_clamd_short_of_memory_passes_no_large_member() {
    let stack = Stack::prepare(Backend::Folder).await.with_limit("100MiB").await;
    let signature = format!("Eicar.Anywhere:0:*:{}\n", hex::encode(eicar()));
    std::fs::write(stack.clamd.database.join("anywhere.ndb"), signature).unwrap();
    let stack = stack.running().await;
    stack.api.scanned("waits for the probes").await;
    let mut limit = Command::new("prlimit");
    limit.arg(format!("--data={}", 150 * MIB)).arg(format!("--pid={}", stack.clamd_process.as_ref().unwrap().id()));
    Ran::from(limit).await.succeeds();
    stack.policy(serde_json::json!({"max_attempts": 1})).await;

    let bytes = gzipped(&tarred(&[vec![0; 190 * MIB], eicar()].concat()));
    let mut session = lazaretto_clamd::Session::connect(&stack.clamd.socket).await.unwrap();
    let mut stream = session.instream().await;
    stream.send(&bytes).await;
    assert!(!matches!(stream.finish().await.unwrap(), Reply::Found(_)), "clamd has memory enough to find it");
    let file = stack.api.settled(&stack.api.upload(bytes).await).await;
    assert_eq!(outcome(&file), "error scan_engine_error");
}
