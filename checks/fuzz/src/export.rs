//! An export passes the audit only if it says what was anchored.

use std::sync::LazyLock;
use std::time::Duration;

use chrono::{DateTime, SubsecRound, Utc};
use indicatif::ProgressBar;
use lazaretto_anchors::Location;
use lazaretto_anchors::Misconfigured;
use lazaretto_anchors::{AnchorStore, Keyring};
use lazaretto_audit::{Pin, Request, audit};
use lazaretto_proof::format::{canonical, has_unsafe_number, sha256};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::cluster::folder_for_this_run;
use crate::signer::{ANCHOR, Signer, store, vector};
use crate::{RUNTIME, json};

/// Events of the frozen vectors' chain.
const TRUE_EXPORT: &str = include_str!("../seeds/export/true");

#[derive(serde::Deserialize)]
struct Line {
    shard: usize,
    seq: i64,
    event_hash: String,
    tenant: String,
    submitter: String,
    event_type: String,
    actor: String,
    resource: String,
    received_at: DateTime<Utc>,
    occurred_at: DateTime<Utc>,
    payload: Box<RawValue>,
}

fn events(export: &str) -> impl Iterator<Item = Line> {
    export.lines().skip(1).filter_map(|line| serde_json::from_str(line).ok())
}

/// What a reader of the export learns. Times count to the microsecond.
fn story(export: &str) -> Vec<String> {
    let tell = |line: Line| {
        assert!(json::is_storable(line.payload.get()) && !has_unsafe_number(line.payload.get()));
        let (times, payload) = ([line.received_at, line.occurred_at], json::content(line.payload.get()));
        let texts = [line.event_hash, line.tenant, line.submitter, line.event_type, line.actor, line.resource];
        format!("{:?}", (line.shard, line.seq, texts, times.map(|time| time.trunc_subsecs(6)), payload))
    };
    let mut story: Vec<String> = events(export).map(tell).collect();
    story.sort();
    story
}

/// A store with the genesis, and an anchor over the true export's events.
fn anchors() -> (AnchorStore, Pin) {
    let (folder, key) = (folder_for_this_run(), Signer::generate());
    let mut manifest: Value = vector("manifest").parse().unwrap();
    (manifest["seq"], manifest["kind"]) = (2.into(), "periodic_tip".into());
    manifest["previous_hash"] = sha256(vector("manifest")).into();
    for event in events(TRUE_EXPORT) {
        manifest["tips"][event.shard] = json!({"seq": event.seq, "hash": event.event_hash});
    }
    for jws in [vector("manifest"), &canonical(&manifest)].map(|text| key.sign(ANCHOR, text)) {
        let manifest = Keyring::of(&key.id).open(&jws).unwrap().manifest;
        store(&folder.join(manifest.path(manifest.recovery_token.unwrap()).unwrap()), &jws);
    }
    let store = AnchorStore::new(&Location::Folder(folder));
    let pin = RUNTIME.block_on(Pin::of_newest(&store, &key.id, "audit")).unwrap();
    (store, pin)
}

pub fn export(input: &[u8]) {
    static ANCHORS: LazyLock<(AnchorStore, Pin)> = LazyLock::new(anchors);
    let ((store, pin), progress) = (&*ANCHORS, ProgressBar::hidden());
    let request = Request { store, pin, max_lag: Duration::from_secs(3600), file: None, progress };
    match RUNTIME.block_on(audit(request, input)) {
        Ok(report) if report.passed => {
            let truth = story(TRUE_EXPORT);
            assert_eq!(story(str::from_utf8(input).unwrap()), truth);
            assert_eq!((report.events_proven, report.events_purged), (truth.len() as i64, 0));
        }
        refused => {
            assert_ne!(input, TRUE_EXPORT.as_bytes(), "the true export passes");
            match refused {
                Ok(report) => assert!(report.pin.is_none() && !report.findings.is_empty()),
                Err(error) => assert!(error.is::<Misconfigured>(), "{error}"),
            }
        }
    }
}
