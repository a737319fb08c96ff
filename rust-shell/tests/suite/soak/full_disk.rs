//! clamd's temporary folder runs out of room.

use std::time::Duration;

use lazaretto_clamd::Session;
use lazaretto_clamd::reply::Reply;
use nix::sys::signal::Signal;
use serde_json::json;

use super::content::buried_eicar;
use super::mount::Mount;
use super::within;
use crate::support::api::outcome;
use crate::support::{Backend, Stack};

const PROBLEM: &str = "select coalesce(problem, 'none') from quarantine.scanner_status";

#[tokio::test]
#[ignore = "run by `make soak`"]
async fn lets_no_archive_pass_and_costs_no_attempt() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.policy(json!({"max_attempts": 1})).await;
    let disk = Mount::tmpfs(&stack.clamd.temporary_folder());
    stack.start_clamd().await;
    stack.serve(&[]).await;
    stack.until_sql(PROBLEM, "none").await;

    // The disk fills after the pass has begun, unless the worker happens to be waiting for its next report.
    stack.clamd_process.as_mut().unwrap().signal(Signal::SIGSTOP);
    let during = stack.api.upload(buried_eicar("during")).await;
    within(Duration::from_secs(2), async || stack.column(&during, "attempts").await == "1").await;
    disk.fill(64 << 10);
    stack.clamd_process.as_mut().unwrap().signal(Signal::SIGCONT);
    let after = stack.api.upload(buried_eicar("after")).await;

    let mut session = Session::connect(&stack.clamd.socket).await.unwrap();
    let mut stream = session.instream().await;
    stream.send(&buried_eicar("bare")).await;
    assert_eq!(stream.finish().await.unwrap(), Reply::Ok, "this is the hazard");
    stack.until_sql(PROBLEM, "probes_failed").await;
    stack.cli(&["doctor"]).await.fails(1, "keep 20 MiB free");

    disk.make_room();
    for file in [during, after] {
        assert_eq!(outcome(&stack.api.settled(&file).await), "infected malware_detected");
    }
    stack.cli(&["doctor"]).await.succeeds();
}
