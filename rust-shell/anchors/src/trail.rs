//! Follows an instance's anchors through the store alone, with no database.

use std::collections::BTreeMap;

use futures::{StreamExt, TryStreamExt, stream};
use lazaretto_proof::Signed;
use uuid::Uuid;

use crate::Unreachable;
use crate::{AnchorStore, Entry, Keyring};

const READS_AT_ONCE: usize = 16;

#[derive(Default)]
pub struct Trail {
    /// The end of the unbroken run from the genesis.
    pub last: Option<Signed>,
    /// Why the run ends before the genuine anchors do.
    pub broken: Option<String>,
    pub strays: Vec<Entry>,
}

/// The hashes, by seq, of some anchors that an earlier walk checked. Those between them are not read again,
/// unless the store keeps no versions and so would not show an overwrite.
pub type Seen = BTreeMap<i64, String>;

impl Trail {
    /// Calls `visit` with each anchor that it reads, in order, and with the total, for a progress bar.
    pub async fn walk(
        store: &AnchorStore,
        keyring: &Keyring,
        (instance, family): (Uuid, &str),
        seen: &Seen,
        mut visit: impl FnMut(&Signed, usize),
    ) -> Result<Self, Unreachable> {
        let (mut trail, mut places) = (Self::default(), BTreeMap::<i64, Vec<Entry>>::new());
        let folder = format!("{instance}/{family}/");
        for entry in store.all(&format!("{instance}/")).await? {
            match entry.path.strip_prefix(&folder).and_then(|rest| rest.rsplit('/').next()?.parse().ok()) {
                Some(seq) => places.entry(seq).or_default().push(entry),
                None => trail.strays.push(entry),
            }
        }

        let (count, resume_at) = (places.len(), seen.keys().next_back().copied().unwrap_or(0));
        let read = async |(seq, entries): (i64, Vec<Entry>)| {
            let is_settled = (1..resume_at).contains(&seq) && !seen.contains_key(&seq);
            if is_settled && matches!(&entries[..], [only] if only.version.is_some() && !only.is_delete_marker) {
                return Ok((seq, None));
            }
            let mut found = Vec::new();
            for entry in entries {
                found.push((keyring.genuine(store, &entry).await?, entry));
            }
            Ok::<_, Unreachable>((seq, Some(found)))
        };
        let mut places = std::pin::pin!(stream::iter(places).map(read).buffered(READS_AT_ONCE));
        let mut reached = 0;
        while let Some((seq, found)) = places.try_next().await? {
            let Some(found) = found else {
                reached += i64::from(seq == reached + 1);
                continue;
            };
            let Some(anchor) = trail.choose(seq, found) else { continue };
            trail.broken = trail.broken.take().or_else(|| trail.objection(&anchor, reached, seen));
            if trail.broken.is_none() {
                visit(&anchor, count);
                (reached, trail.last) = (seq, Some(anchor));
            }
        }
        if reached < resume_at {
            trail.broken.get_or_insert(format!("anchor {resume_at} is pinned, and the store ends at {reached}"));
        }
        Ok(trail)
    }

    /// The oldest genuine anchor of one seq. All else there is a stray, or a fork.
    fn choose(&mut self, seq: i64, found: Vec<(Option<Signed>, Entry)>) -> Option<Signed> {
        let mut chosen: Option<Signed> = None;
        for (signed, entry) in found {
            match (signed, &chosen) {
                (Some(signed), None) => chosen = Some(signed),
                (Some(signed), Some(first)) if signed.hash != first.hash => {
                    self.broken.get_or_insert(format!("two different anchors are signed as {seq}"));
                }
                _ => self.strays.push(entry),
            }
        }
        chosen
    }

    fn objection(&self, anchor: &Signed, reached: i64, seen: &Seen) -> Option<String> {
        let seq = anchor.manifest.seq;
        let previous_was_read = self.last.as_ref().map_or(0, |last| last.manifest.seq) == reached;
        if seq != reached + 1 {
            Some(format!("anchor {} is missing or not genuine", reached + 1))
        } else if seen.get(&seq).is_some_and(|hash| *hash != anchor.hash) {
            Some(format!("anchor {seq} is not the one that is pinned"))
        } else if previous_was_read && !anchor.manifest.follows(self.last.as_ref()) {
            Some(format!("anchor {seq} does not follow the one before"))
        } else {
            None
        }
    }

    /// Every instance that has a folder for the family, with its genesis if that is genuine.
    pub async fn instances(
        store: &AnchorStore,
        keyring: &Keyring,
        family: &str,
    ) -> Result<Vec<(Uuid, Option<Signed>)>, Unreachable> {
        let mut found = Vec::new();
        for folder in store.children("").await?.folders {
            if let Ok(instance) = folder.trim_end_matches('/').parse()
                && store.children(&folder).await?.folders.contains(&format!("{instance}/{family}/"))
            {
                found.push((instance, keyring.anchor_at(store, instance, family, 1).await?));
            }
        }
        Ok(found)
    }
}
