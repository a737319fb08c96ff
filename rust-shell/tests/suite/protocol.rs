//! Every kind of reply that clamd could give, and some that it should not.

use serde_json::json;

use crate::support::api::outcome;
use crate::support::scripted::{INTERRUPT, SAY, STALL, Scripted};
use crate::support::{Backend, MIB, Stack, noise, sha256};

async fn scripted_stack(limit: &str) -> (Stack, std::sync::Arc<Scripted>) {
    let mut stack = Stack::prepare(Backend::Folder).await.with_limit(limit).await;
    stack.policy(json!({"max_attempts": 2})).await;
    stack.set("SCAN_DEADLINE", "3s");
    let peer = Scripted::before(&mut stack);
    (stack.running().await, peer)
}

#[tokio::test]
async fn every_reply_in_the_table() {
    let (stack, peer) = scripted_stack("1MiB").await;
    for (reply, expected, attempts) in [
        ("stream: OK", "clean", "1"),
        ("stream: Heuristics.Limits.Exceeded.MaxFiles FOUND", "skipped scan_limits_exceeded", "1"),
        ("stream: Heuristics.Limits.Exceeded.MaxScanTime FOUND", "skipped scan_limits_exceeded", "2"),
        ("INSTREAM size limit exceeded. ERROR", "skipped scan_stream_limit_exceeded", "1"),
        ("stream: Heuristics.Encrypted.PDF FOUND", "skipped encrypted", "1"),
        ("stream: Lazaretto.OnlyAlert.Unsupported.UNOFFICIAL FOUND", "skipped scan_limits_exceeded", "1"),
        ("stream: Heuristics.W32.Parite.B FOUND", "infected malware_detected", "1"),
        ("stream: Win.Trojan.OK FOUND", "infected malware_detected", "1"),
        ("stream: Can't allocate memory ERROR", "error scan_engine_error", "2"),
    ] {
        let file = stack.api.scanned([SAY, b"#: ", reply.as_bytes(), b"\0"].concat()).await;
        assert_eq!((&*outcome(&file), &*stack.column(&file, "attempts").await), (expected, attempts), "{reply}");
    }
    assert_eq!(*peer.wire_faults.lock().unwrap(), [""; 0]);
}

#[tokio::test]
async fn a_malformed_reply_is_never_a_verdict() {
    let (stack, _peer) = scripted_stack("1MiB").await;
    let oversized = format!("#: stream: {} FOUND\0", "x".repeat(600));
    for reply in [
        oversized.as_bytes(),
        b"#: stream: OK\n#: stream: Bad FOUND\0",
        b"#: stream: OK\0#: stream: Bad FOUND\0",
        b"#: stream: \xff\xfe FOUND\0",
        b"#: stream: OK",
        b"#: stream: ok\0",
        b"#0: stream: OK\0",
        b"COMMAND READ TIMED OUT\n",
        b"",
    ] {
        let file = stack.api.scanned([SAY, reply].concat()).await;
        assert_eq!(outcome(&file), "error attempts_exhausted", "{}", reply.escape_ascii());
    }
    assert_eq!(outcome(&stack.api.scanned(STALL).await), "error attempts_exhausted");
    assert_eq!(outcome(&stack.api.scanned("an ordinary file").await), "clean");
}

#[tokio::test]
async fn after_an_early_answer_the_rest_is_still_read() {
    let (stack, peer) = scripted_stack("5MiB").await;
    let file = |reply: &str| [INTERRUPT, reply.as_bytes(), b"|", &noise(1, 4 * MIB)].concat();

    let bytes = file("#: INSTREAM size limit exceeded. ERROR\0");
    let limited = stack.api.scanned(&bytes).await;
    assert_eq!(outcome(&limited), "skipped scan_stream_limit_exceeded");
    stack.api_as("supervisor").release(&limited, "checked on another machine").await.json(200);
    assert!(stack.api.content(&limited).await.body == bytes);

    for reply in ["#: stream: OK\0", ""] {
        assert_eq!(outcome(&stack.api.scanned(file(reply)).await), "error attempts_exhausted", "{reply:?}");
    }

    let sent = [crate::support::scripted::DAWDLE, &noise(2, 3 * MIB)].concat();
    stack.api.scanned(&sent).await;
    assert_eq!(sha256(peer.received.lock().unwrap().last().unwrap()), sha256(&sent));
}
