//! Which anchors open, and under which key.

use std::collections::HashSet;
use std::sync::LazyLock;
use std::time::{Duration, UNIX_EPOCH};

use lazaretto_anchors::Location;
use lazaretto_anchors::{AnchorStore, Keyring};
use lazaretto_proof::format::{canonical, sha256};
use serde_json::{Value, json};

use crate::RUNTIME;
use crate::signer::{ANCHOR, Signer, store, vector};

const TRANSITION: &str = "lazaretto.key_transition.v1";

static KEYS: LazyLock<[Signer; 4]> = LazyLock::new(|| std::array::from_fn(|_| Signer::generate()));
static GENESIS: LazyLock<Value> = LazyLock::new(|| serde_json::from_str(vector("manifest")).unwrap());

/// The input as a forger's JWS, and as a manifest that the key's holder has signed.
pub fn anchor(input: &[u8]) {
    static FROZEN: LazyLock<[&str; 2]> = LazyLock::new(|| ["key_id", "jws"].map(vector));
    let ([key_id, frozen], text) = (*FROZEN, String::from_utf8_lossy(input));
    assert_eq!(Keyring::of(key_id).open(&text).is_ok(), text == frozen, "no other spelling opens");

    let (jws, keyring) = (KEYS[0].sign(ANCHOR, input), Keyring::of(&KEYS[0].id));
    let Ok(anchor) = keyring.open(&jws) else { return assert_ne!(text, vector("manifest")) };
    assert!(Keyring::of(&KEYS[1].id).open(&jws).is_err() && keyring.open(&KEYS[0].sign(TRANSITION, input)).is_err());
    assert!(anchor.text == text && anchor.hash == sha256(&text));
    assert_eq!(serde_json_canonicalizer::to_string(&text.parse::<Value>().unwrap()).unwrap(), text);

    // The auditor counts on from these, and makes a walk for each shard.
    let manifest = &anchor.manifest;
    assert!((1..i64::MAX).contains(&manifest.seq) && (1..i32::MAX).contains(&manifest.epoch));
    assert!(manifest.next_shard_count.iter().chain([&manifest.shard_count]).all(|count| (1..=64).contains(count)));
    assert!(manifest.tips.len() == manifest.shard_count as usize && manifest.tips.iter().all(|tip| tip.seq >= 0));
    assert!(!manifest.follows(Some(&anchor)), "an anchor does not follow itself");
}

struct Handover {
    from: usize,
    to: usize,
    last_anchor: Option<usize>,
    is_genuine: bool,
}

/// Each two bytes are an object under `keys/`, in the order of storing. The ring must agree with the manual's rule.
pub fn keyring(input: &[u8]) {
    static ANCHORS: LazyLock<Vec<(usize, usize, String)>> = LazyLock::new(|| {
        let sign = |key: usize, seq: usize| {
            let mut manifest = GENESIS.clone();
            manifest["seq"] = seq.into();
            (key, seq, KEYS[key].sign(ANCHOR, canonical(&manifest)))
        };
        (0..4).flat_map(|key| (1..=4).map(move |seq| sign(key, seq))).collect()
    });

    let (folder, mut stored, mut paths) = (tempfile::tempdir().unwrap(), Vec::new(), HashSet::new());
    for (pair, second) in input.chunks_exact(2).zip(0..8) {
        let [from, to, last_anchor] = [0, 2, 4].map(|shift| usize::from(pair[0] >> shift & 3));
        let (last_anchor, flaw) = ((last_anchor > 0).then_some(last_anchor), pair[1]);
        let text = canonical(&json!({
            "domain": if flaw == 1 { "lazaretto.manifest" } else { "lazaretto.key_transition" },
            "version": if flaw == 2 { 2 } else { 1 },
            "from": KEYS[from].id,
            "to": KEYS[to].id,
            "issued_at": GENESIS["issued_at"],
            "last_anchors": last_anchor.map_or(json!({}), |seq| json!({GENESIS["instance"].as_str().unwrap(): seq})),
        }));
        let jws = KEYS[(from + usize::from(flaw == 3)) % 4].sign(if flaw == 4 { ANCHOR } else { TRANSITION }, text);
        let path = format!("keys/{}/{}", KEYS[from].id, KEYS[(to + usize::from(flaw == 5)) % 4].id);
        if paths.insert(path.clone()) {
            store(&folder.path().join(path), &jws).set_modified(UNIX_EPOCH + Duration::from_secs(second)).unwrap();
            stored.push(Handover { from, to, last_anchor, is_genuine: !(1..=5).contains(&flaw) });
        }
    }

    let (mut keys, mut followed) = (vec![0], Vec::new());
    while let Some(next) =
        stored.iter().find(|next| next.is_genuine && keys.last() == Some(&next.from) && !keys.contains(&next.to))
    {
        keys.push(next.to);
        followed.push(next);
    }

    let anchors = AnchorStore::new(&Location::Folder(folder.path().into()));
    let keyring = RUNTIME.block_on(Keyring::load(&anchors, &KEYS[0].id)).unwrap();
    let newest = keys[keys.len() - 1];
    assert_eq!((&keyring.current, keyring.strays.len()), (&KEYS[newest].id, stored.len() - followed.len()));
    // One seq for each input, as checking signatures is most of the cost.
    for (key, seq, jws) in ANCHORS.iter().filter(|(_, seq, _)| seq % 4 == input.len() % 4) {
        let rightful = followed.iter().find(|old| old.last_anchor >= Some(*seq)).map_or(newest, |old| old.from);
        assert_eq!(keyring.open(jws).is_ok(), *key == rightful, "anchor {seq} by key {key}");
    }
}
