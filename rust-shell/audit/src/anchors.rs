//! The store's side of an audit: the pinned instance's anchors, and whatever else claims to be the family's.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use chrono::Utc;
use lazaretto_anchors::{Entry, Keyring, Seen, Trail};
use lazaretto_proof::erasure::Record;
use lazaretto_proof::format::sha256;
use lazaretto_proof::{Manifest, Signed};
use uuid::Uuid;

use super::{Audit, CLOCK_SLACK};

impl Audit<'_> {
    /// Returns what the next audit may take as seen.
    pub(super) async fn check_anchors(&mut self, keyring: &Keyring) -> Result<Seen> {
        let Self { store, pin, header, progress, shards, stubs, replay, report, .. } = self;
        let mut pinned = pin.seen.clone();
        pinned.insert(1, pin.genesis_hash.clone());
        let claimed = header.anchor_seqs.get(&pin.instance).copied().unwrap_or(0);
        let must_cover = pinned.keys().copied().fold(claimed, i64::max);

        let (mut seen, mut token, mut last_purge) = (Seen::new(), None, None);
        let (mut newest, mut began_by) = (None, None);
        let records: BTreeMap<_, _> = header.erasures.iter().map(|text| (sha256(text), text)).collect();
        let visit = |anchor @ Signed { manifest, hash, .. }: &Signed, places: usize| {
            let covered = manifest.seq <= must_cover || manifest.issued_at < header.exported_at;
            shards.promise(anchor, covered);
            report.anchors_read += 1;
            report.notes.extend(notes_on(manifest, token.replace(manifest.token_sha256())));
            progress.set_length(places as u64);
            progress.set_position(manifest.seq as u64);
            if manifest.seq == 1 {
                header.rules.source.clone_from(&manifest.source);
            }
            began_by = Some(began_by.unwrap_or_else(Utc::now).min(manifest.issued_at));
            if let Some(digest) = &manifest.erasure_sha256
                && let Some(record) = records.get(digest).and_then(|text| Record::open(text, digest))
            {
                stubs.allow(&record);
                report.note_erasure(record, manifest.issued_at);
            }
            if covered {
                replay.expect(manifest);
                (report.anchor_seq, report.anchored_at) = (manifest.seq, Some(manifest.issued_at));
                newest = Some((manifest.seq, hash.clone()));
                match manifest.kind.as_str() {
                    "epoch_closure" | "erasure" => seen.extend(newest.clone()),
                    "purge_boundary" => last_purge = Some((manifest.seq, hash.clone(), manifest.issued_at)),
                    _ => {}
                }
            }
        };
        let trail = Trail::walk(store, keyring, (pin.instance, &pin.family), &pinned, visit).await?;

        if began_by.is_some_and(|began| began - header.exported_at > CLOCK_SLACK) {
            report.find("altered_export", "it is dated before the chain began");
        }
        let last = trail.last.as_ref().map_or(0, |anchor| anchor.manifest.seq);
        if let Some(problem) = trail.broken {
            report.find("bad_anchor", problem);
        } else if last < claimed {
            report.find("bad_anchor", format!("the database has anchor {claimed}, and the store ends at {last}"));
        } else if last > report.anchor_seq {
            report.anchors_newer = last - report.anchor_seq;
        }
        if let Some((seq, hash, issued_at)) = last_purge {
            report.notes.push(format!("The latest purge was signed at {issued_at}, in anchor {seq}."));
            seen.insert(seq, hash);
        }
        for change in &keyring.transitions {
            report.notes.push(format!("The key {} handed over to {} at {}.", change.from, change.to, change.issued_at));
        }
        trail.strays.iter().chain(&keyring.strays).for_each(|stray| self.report_stray(stray));
        seen.extend(newest);
        Ok(seen)
    }

    fn report_stray(&mut self, stray: &Entry) {
        let what = if stray.is_delete_marker { "a delete marker" } else { "a foreign object" };
        let version = stray.version.as_ref().map(|version| format!(" (version {version})")).unwrap_or_default();
        let found = format!("{what} at {}{version}", stray.path);
        match self
            .header
            .acknowledged
            .iter()
            .find(|known| (&known.path, &known.version) == (&stray.path, &stray.version))
        {
            Some(known) => {
                self.report.notes.push(format!(
                    "The database says that {} acknowledged {found}: {}",
                    known.acknowledged_by, known.reason
                ));
            }
            None => self.report.find("foreign_object", found),
        }
    }

    /// Returns the instances whose rows may be in the export, and are for another pin to check.
    pub(super) async fn check_instances(&mut self, keyring: &Keyring) -> Result<BTreeSet<Uuid>> {
        let instances = Trail::instances(self.store, keyring, &self.pin.family).await?;
        let all: Vec<_> = instances.into_iter().filter_map(|(_, genesis)| Some(genesis?.manifest)).collect();
        let ours = all.iter().find(|genesis| genesis.instance == self.pin.instance);
        let earlier = ours.and_then(|genesis| genesis.succeeds.as_ref());
        let mut others: BTreeSet<_> = earlier.iter().flat_map(|earlier| earlier.instances.keys().copied()).collect();

        for genesis in all.iter().filter(|genesis| genesis.instance != self.pin.instance) {
            let Manifest { instance, issued_at, .. } = genesis;
            if !others.insert(*instance) {
                continue;
            }
            match genesis.succeeds.as_ref().filter(|_| genesis.succeeds(self.pin.instance)) {
                Some(why) => self.report.find("succeeded", format!(
                    "the pinned instance was sealed after incident {} ({}), and {instance} took over at {issued_at}. \
                    Once you accept why, pin that with `lazaretto chain trust-root`",
                    why.incident_id, why.incident_kind
                )),
                None => self.report.find("rollback", format!("the family began again as {instance} at {issued_at}")),
            }
        }
        Ok(others)
    }
}

/// What an anchor says that goes beyond its tips.
fn notes_on(manifest: &Manifest, token_before: Option<String>) -> Vec<String> {
    let Manifest { seq, epoch, issued_at, .. } = manifest;
    let mut notes = Vec::new();
    if let Some(why) = &manifest.succeeds {
        notes.extend(why.instances.iter().map(|(instance, last)| {
            format!(
                "This chain succeeds {instance}, sealed after incident {} ({}) with {} good anchors. Its events are \
                not checked here: audit them with its own pin.",
                why.incident_id, why.incident_kind, last.seq
            )
        }));
    }
    if token_before.is_some_and(|token| token != manifest.token_sha256()) {
        notes.push(format!("The recovery token was replaced by anchor {seq}, of {issued_at}."));
    }
    if let Some(count) = manifest.next_shard_count {
        notes.push(format!("Epoch {epoch} closed at {issued_at}. The next has {count} shards."));
    }
    notes
}
