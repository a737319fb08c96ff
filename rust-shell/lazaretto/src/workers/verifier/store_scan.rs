//! Looks in the store for what the database does not know. A genuine anchor among it means that the database has gone
//! back in time. Anything else is a foreign object.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use lazaretto_anchors::{Cursor, Entry, KEYS, PROBES};
use uuid::Uuid;

use super::anchors::{Anchors, Purpose};
use super::halt::{Found, Halt, Kind};
use crate::db::chain::incidents;
use crate::db::chain::verification::{self, UnknownObject};

/// An object that lies in no family's folder is reported as an incident of this family.
const CATCH_ALL_FAMILY: &str = "files";
/// A listing that takes longer than this is not repeated until twenty times as long has passed.
const SLOW: Duration = Duration::from_millis(500);

/// Where the routine listing of an instance goes on, and when.
pub struct Bookmark {
    after: Option<Cursor>,
    rests_until: Instant,
}

impl Anchors<'_> {
    pub(super) async fn scan_store(&self) -> Result<(), Halt> {
        let (store, chain) = (&self.trust.store, self.chain);
        let mut listed = store.at_seq(chain.instance_id, &chain.family, self.structure.anchor_seq + 1).await?;
        listed.extend(self.outside_the_instance().await?);
        let mut foreign = self.filter_foreign(listed).await?;
        if chain.family == CATCH_ALL_FAMILY {
            foreign.extend(self.keyring.strays.iter().cloned());
        }

        let folder = format!("{}/", chain.instance_id);
        if let Purpose::Confirm { .. } = self.purpose {
            foreign.extend(self.filter_foreign(self.next_page(&folder).await?).await?);
        } else {
            let mut after = None;
            loop {
                let page = store.page(&folder, after).await?;
                foreign.extend(self.filter_foreign(page.entries).await?);
                self.keep_claim().await?;
                after = page.next;
                if after.is_none() {
                    break;
                }
            }
        }
        self.report_foreign(foreign).await
    }

    /// Each call lists the next page, and after the last one the first again.
    async fn next_page(&self, folder: &str) -> Result<Vec<Entry>, Halt> {
        let (instance, started) = (self.chain.instance_id, Instant::now());
        let after = match self.trust.bookmarks.lock().await.get(&instance) {
            Some(bookmark) if started < bookmark.rests_until => return Ok(Vec::new()),
            bookmark => bookmark.and_then(|bookmark| bookmark.after.clone()),
        };
        let page = self.trust.store.page(folder, after).await?;
        let rest = Some(started.elapsed()).filter(|took| *took > SLOW).unwrap_or_default() * 20;
        self.trust.bookmarks.lock().await.insert(instance, Bookmark { after: page.next, rests_until: started + rest });
        Ok(page.entries)
    }

    /// This family's objects under instances that are neither in use nor sealed before it. A family that was
    /// wiped from the database whole leaves no other trace.
    async fn outside_the_instance(&self) -> Result<Vec<Entry>, Halt> {
        let (store, family) = (&self.trust.store, self.chain.family.as_str());
        let root = store.children("").await?;
        // Read after the listing, because an instance is recorded before anything is written under it.
        let known = verification::instances(self.source).await.map_err(Halt::from_read)?;

        let mut listed = if family == CATCH_ALL_FAMILY { root.entries } else { Vec::new() };
        for folder in root.folders.iter().filter(|folder| ![KEYS, PROBES].contains(&folder.as_str())) {
            let instance = folder.trim_end_matches('/').parse().ok().filter(|id: &Uuid| format!("{id}/") == *folder);
            if instance
                .is_some_and(|id| self.chain.has_sealed(id) || known.iter().any(|used| used.instance_id == instance))
            {
                continue;
            }
            let children = store.children(folder).await?;
            if family == CATCH_ALL_FAMILY {
                listed.extend(children.entries);
            }
            for below in &children.folders {
                let name = below[folder.len()..].trim_end_matches('/');
                if name == family || family == CATCH_ALL_FAMILY && known.iter().all(|other| other.family != name) {
                    listed.extend(store.page(below, None).await?.entries);
                }
            }
        }
        Ok(listed)
    }

    /// Returns those that are foreign.
    pub(super) async fn filter_foreign(&self, listed: Vec<Entry>) -> Result<Vec<Entry>, Halt> {
        if listed.is_empty() {
            return Ok(listed);
        }
        let (paths, versions) = names(&listed);
        let unknown = verification::unknown_objects(self.source, self.chain.instance_id, paths, versions).await;
        let unknown = unknown.map_err(Halt::from_read)?;

        let (mut foreign, mut pruned) = (Vec::new(), HashSet::new());
        for UnknownObject { place, manifest_hash, unsubmitted_jws } in unknown {
            let Some(entry) = listed.get((place as usize).wrapping_sub(1)) else { continue };
            match self.keyring.genuine(&self.trust.store, entry).await? {
                // The emitter has written it, and is about to say so.
                Some(signed) if Some(&signed.jws) == unsubmitted_jws.as_ref() => {}
                // No row says which version of a pruned anchor is ours, so one genuine version passes.
                Some(_) if manifest_hash.as_deref() == Some("") => {
                    foreign.extend((!pruned.insert(&entry.path)).then(|| entry.clone()));
                }
                Some(signed) if Some(&signed.hash) != manifest_hash.as_ref() => {
                    let evidence = format!("the store has {}, and the database has no such anchor", entry.path);
                    return Err(Kind::Rollback.found(evidence));
                }
                _ => foreign.push(entry.clone()),
            }
        }
        Ok(foreign)
    }

    /// Records foreign objects. They are a finding unless all have been acknowledged.
    pub(super) async fn report_foreign(&self, foreign: Vec<Entry>) -> Result<(), Halt> {
        if foreign.is_empty() {
            return Ok(());
        }
        let (paths, versions) = names(&foreign);
        let markers: Vec<bool> = foreign.iter().map(|entry| entry.is_delete_marker).collect();
        let open = incidents::report_objects(self.db, self.purpose.token(), paths, versions, markers)
            .await
            .map_err(Halt::Database)?;
        match open.ok_or(Halt::Superseded)?.as_slice() {
            [] => Ok(()),
            ids => Err(Kind::ForeignObject.found(format!("`lazaretto incidents objects` lists them as {ids:?}"))),
        }
    }
}

fn names(entries: &[Entry]) -> (Vec<&str>, Vec<Option<&str>>) {
    entries.iter().map(|entry| (entry.path.as_str(), entry.version.as_deref())).unzip()
}
