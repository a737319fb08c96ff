//! Which key may sign which anchor. It starts from the first key, and follows only transitions in the store.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use chrono::{DateTime, Utc};
use lazaretto_proof::format::VERSION;
use lazaretto_proof::{Signed, signed};
use serde::Deserialize;
use uuid::Uuid;

use super::store::{AnchorStore, Entry, Put};
use crate::SigningKey;
use crate::Unreachable;

pub const KEYS: &str = "keys/";
const TRANSITION: &str = "lazaretto.key_transition.v1";

pub struct Keyring {
    pub current: String,
    pub transitions: Vec<Transition>,
    /// Objects among the transitions that are not one.
    pub strays: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transition {
    domain: String,
    version: i32,
    pub from: String,
    pub to: String,
    pub issued_at: DateTime<Utc>,
    /// The seq of each instance's last anchor under the old key. Whoever steals a retired key can forge a date.
    last_anchors: BTreeMap<Uuid, i64>,
    #[serde(skip)]
    pub jws: String,
}

impl Keyring {
    /// A keyring with one key and no rotations.
    pub fn of(key_id: &str) -> Self {
        Self { current: key_id.to_owned(), transitions: Vec::new(), strays: Vec::new() }
    }

    /// From the transitions that a proof brings along, oldest first. Only the store can show that none is missing.
    pub fn from_transitions(first_key: &str, signed: &[String]) -> Result<Self> {
        let mut keyring = Self::of(first_key);
        for jws in signed {
            let transition = Transition::open(jws)?;
            if transition.from == keyring.current {
                keyring.current.clone_from(&transition.to);
                keyring.transitions.push(transition);
            }
        }
        Ok(keyring)
    }

    /// A key hands over once, so of two transitions by one key the one that was stored first counts.
    pub async fn load(store: &AnchorStore, first_key: &str) -> Result<Self, Unreachable> {
        let mut keyring = Self { strays: store.all(KEYS).await?, ..Self::of(first_key) };
        while let Some((place, transition)) = keyring.next_transition(store).await? {
            keyring.strays.remove(place);
            keyring.current.clone_from(&transition.to);
            keyring.transitions.push(transition);
        }
        Ok(keyring)
    }

    async fn next_transition(&self, store: &AnchorStore) -> Result<Option<(usize, Transition)>, Unreachable> {
        let folder = format!("{KEYS}{}/", self.current);
        for (place, entry) in self.strays.iter().enumerate() {
            if entry.path.starts_with(&folder)
                && let Some(transition) = store.read(entry).await?.and_then(|jws| Transition::open(&jws).ok())
                && transition.path() == entry.path
                && self.transitions.iter().all(|earlier| earlier.from != transition.to)
            {
                return Ok(Some((place, transition)));
            }
        }
        Ok(None)
    }

    pub fn open(&self, jws: &str) -> Result<Signed> {
        let signed = Signed::by_any_key(jws)?;
        let (instance, seq) = (signed.manifest.instance, signed.manifest.seq);
        let retired =
            self.transitions.iter().find(|key| key.last_anchors.get(&instance).is_some_and(|last| seq <= *last));
        if signed.key_id == *retired.map_or(&self.current, |key| &key.from) {
            Ok(signed)
        } else if self.transitions.iter().any(|key| key.from == signed.key_id) {
            bail!("its key is retired")
        } else {
            bail!("its key is not trusted")
        }
    }

    /// The anchor in an object, if the right key signed it for that very path.
    pub async fn genuine(&self, store: &AnchorStore, entry: &Entry) -> Result<Option<Signed>, Unreachable> {
        let signed = store.read(entry).await?.and_then(|jws| self.open(&jws).ok());
        Ok(signed.filter(|signed| signed.manifest.belongs_at(&entry.path)))
    }

    /// The seq of each instance's newest genuine anchor.
    pub async fn newest(&self, store: &AnchorStore) -> Result<BTreeMap<Uuid, i64>, Unreachable> {
        let mut newest = BTreeMap::new();
        for folder in store.children("").await?.folders {
            let Ok(instance) = folder.trim_end_matches('/').parse() else { continue };
            let mut entries = store.all(&folder).await?;
            entries.sort_by(|a, b| b.path.rsplit('/').next().cmp(&a.path.rsplit('/').next()));
            for entry in entries {
                if let Some(anchor) = self.genuine(store, &entry).await? {
                    newest.insert(instance, anchor.manifest.seq);
                    break;
                }
            }
        }
        Ok(newest)
    }

    /// The first genuine anchor with this seq, under any recovery token.
    pub async fn anchor_at(
        &self,
        store: &AnchorStore,
        instance: Uuid,
        family: &str,
        seq: i64,
    ) -> Result<Option<Signed>, Unreachable> {
        for entry in store.at_seq(instance, family, seq).await? {
            if let Some(signed) = self.genuine(store, &entry).await? {
                return Ok(Some(signed));
            }
        }
        Ok(None)
    }
}

impl Transition {
    /// Signs what `chain.rotate_key` returned, and stores it. Safe to repeat.
    pub async fn publish(store: &AnchorStore, old: &SigningKey, new_key_id: &str, text: &str) -> Result<()> {
        let jws = old.sign_as(TRANSITION, text)?;
        let transition = Self::open(&jws)?;
        ensure!(transition.to == new_key_id, "the database would hand over to another key");
        let keyring = Keyring::load(store, old.id()).await?;
        match keyring.transitions.first() {
            Some(stored) => ensure!(stored.to == new_key_id, "the old key has already handed over to {}", stored.to),
            None => {
                for (instance, seq) in keyring.newest(store).await? {
                    let is_kept = transition.last_anchors.get(&instance).is_some_and(|last| seq <= *last);
                    ensure!(is_kept, "the database would disown anchor {seq} of {instance}");
                }
                let put = store.create(&transition.path(), &jws).await?;
                ensure!(matches!(put, Put::Written { .. }), "another object is at {}", transition.path());
            }
        }
        Ok(())
    }

    fn open(jws: &str) -> Result<Self> {
        let (key_id, text) = signed::open(jws, TRANSITION)?;
        let transition: Self = serde_json::from_str(&text)?;
        let is_ours = transition.domain == "lazaretto.key_transition" && transition.version == VERSION;
        ensure!(is_ours && transition.from == key_id && transition.to != key_id, "it is not this key's transition");
        Ok(Self { jws: jws.to_owned(), ..transition })
    }

    fn path(&self) -> String {
        format!("{KEYS}{}/{}", self.from, self.to)
    }
}
