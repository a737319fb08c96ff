//! A worker claims ahead of its slots. That must scan no file twice, and cost none an attempt.

use futures::future::join_all;

use crate::support::scripted::{DAWDLE, SAY, Scripted};
use crate::support::{Backend, Stack};

const TALLY: &str = "select concat_ws(' ', count(*), max(attempts)) from quarantine.files where scan_status = 'clean'";

/// Queues the files while clamd is away, so that the worker finds them all waiting.
async fn work_off(files: Vec<Vec<u8>>) -> (Stack, usize) {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.set("SCAN_CONCURRENCY", 2);
    let peer = Scripted::before(&mut stack);
    stack.serve(&[]).await;
    join_all(files.iter().map(|file| stack.api.upload(file))).await;
    stack.start_clamd().await;
    stack.until_sql(TALLY, &format!("{} 1", files.len())).await;
    let scans = peer.received.lock().unwrap().len();
    (stack, scans)
}

#[tokio::test]
async fn a_long_queue_is_scanned_once() {
    let (_stack, scans) = work_off(vec![[SAY, b"#: stream: OK\0"].concat(); 150]).await;
    assert_eq!(scans, 150);
}

#[tokio::test]
async fn files_that_wait_behind_slow_scans_go_back_for_nothing() {
    let (stack, scans) = work_off((0..12).map(|number| [DAWDLE, &[number]].concat()).collect()).await;
    assert_eq!(scans, 12);
    assert!(stack.log().contains("unstarted"), "{}", stack.log());
}
