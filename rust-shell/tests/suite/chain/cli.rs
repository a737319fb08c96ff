//! From logging an event to resolving a breach, on the command line.

use super::rig::{Rig, event};
use crate::support::Ran;

/// Returns what was printed.
async fn expect(rig: &Rig, line: &str, code: i32, saying: &str) -> String {
    let ran = rig.cli(&line.split(' ').collect::<Vec<_>>()).await;
    assert!(ran.code == code && (ran.out.contains(saying) || ran.err.contains(saying)), "`{line}`: {ran:?}");
    ran.out
}

#[tokio::test]
async fn an_event_is_logged_attested_altered_caught_and_restored() {
    let (rig, _workers) = Rig::running().await;
    let file = rig.path("events.ndjson");
    let log = format!("chain log {}", file.display());
    std::fs::write(&file, format!("{}\n{{}}", event("invoice/77"))).unwrap();
    expect(&rig, &log, 1, "Line 2: /type is missing").await;
    std::fs::write(&file, event("invoice/\u{1b}[2J").to_string()).unwrap();
    let event_id = expect(&rig, &log, 0, "").await;

    let attest = format!("chain attest {} --wait 60", event_id.trim());
    expect(&rig, &attest, 0, "anchor.manifest_hash").await;
    expect(&rig, "chain search --by alex", 0, r"invoice/\u{1b}[2J").await;
    expect(&rig, "chain search --actor alex", 0, r"invoice/\u{1b}[2J").await;
    expect(&rig, "chain status", 0, "file_system").await;
    expect(&rig, "chain verify", 0, "audit passed").await;

    let set_submitter = async |submitter| {
        let update = format!("update chain.events set submitter = {submitter} where family = 'audit'");
        rig.tamper(&update).await;
    };
    set_submitter("submitter || '!'").await;
    expect(&rig, "chain verify --loop scrub", 1, "BREACHED").await;
    expect(&rig, "chain status --family audit", 1, "wrong_hash").await;
    expect(&rig, &attest, 1, "breached").await;
    expect(&rig, "incidents list", 0, "wrong_hash").await;
    expect(&rig, "incidents show 1", 0, event_id.trim()).await;

    set_submitter("rtrim(submitter, '!')").await;
    let resolve = "incidents resolve 1 --reason restored-from-replica --evidence ticket-4411";
    expect(&rig, resolve, 1, "chain verify --family audit --loop scrub").await;
    expect(&rig, "chain verify --family audit --loop scrub", 0, "audit passed").await;
    expect(&rig, resolve, 0, "resolved").await;
    rig.settle().await;
    expect(&rig, &attest, 0, "event_hash").await;
    expect(&rig, "chain export --family files", 0, "chain.incident_resolved").await;
}

#[tokio::test]
async fn keygen_never_replaces_a_key() {
    use std::os::unix::fs::PermissionsExt;

    let rig = Rig::new().await;
    let file = rig.path("new.pem");
    let keygen = format!("chain keygen {}", file.display());
    let key_id = expect(&rig, &keygen, 0, "").await;
    assert!(lazaretto_proof::signed::is_key_id(key_id.trim()));
    expect(&rig, &keygen, 0, &key_id).await;
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let mut emit = rig.worker("emitter");
    let _emitter = rig.start("emitter");
    rig.until("select exists (select from chain.signing_keys)").await;
    emit.env("LAZARETTO_SIGNING_KEY", &file);
    Ran::from(emit).await.fails(2, "is not the one that signs these anchors");
}
