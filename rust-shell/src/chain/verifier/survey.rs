//! Looks in the store for what the database does not know. A genuine anchor among it means that the database has gone
//! back in time. Anything else is a foreign object.

use std::time::{Duration, Instant};

use uuid::Uuid;

use super::anchors::{Anchors, Purpose};
use super::finding::{Halt, Kind};
use crate::chain::anchor::{Cursor, Entry, KEYS, PROBES};

/// The family that answers for objects which lie in no family's folder.
const CARETAKER: &str = "files";
/// A listing that takes longer than this is not repeated until twenty times as long has passed.
const SLOW: Duration = Duration::from_millis(500);

/// Where the routine listing of an instance goes on, and when.
pub struct Bookmark {
    after: Option<Cursor>,
    rests_until: Instant,
}

impl Anchors<'_> {
    pub(super) async fn survey(&self) -> Result<(), Halt> {
        let (store, log) = (&self.trust.store, self.log);
        let mut listed = store.at_seq(log.instance_id, &log.family, self.census.anchor_seq + 1).await?;
        listed.extend(self.outside_the_instance().await?);
        let mut foreign = self.sift(listed).await?;
        if log.family == CARETAKER {
            foreign.extend(self.keyring.strays.iter().cloned());
        }

        let folder = format!("{}/", log.instance_id);
        if let Purpose::Confirm { .. } = self.purpose {
            foreign.extend(self.sift(self.next_page(&folder).await?).await?);
        } else {
            let mut after = None;
            loop {
                let page = store.page(&folder, after).await?;
                foreign.extend(self.sift(page.entries).await?);
                self.keep_claim().await?;
                after = page.next;
                if after.is_none() {
                    break;
                }
            }
        }
        self.refuse(foreign).await
    }

    /// One page each time, and round again.
    async fn next_page(&self, folder: &str) -> Result<Vec<Entry>, Halt> {
        let (instance, started) = (self.log.instance_id, Instant::now());
        let after = match self.trust.bookmarks.lock().await.get(&instance) {
            Some(bookmark) if started < bookmark.rests_until => return Ok(Vec::new()),
            bookmark => bookmark.and_then(|bookmark| bookmark.after.clone()),
        };
        let page = self.trust.store.page(folder, after).await?;
        let rest = Some(started.elapsed()).filter(|took| *took > SLOW).unwrap_or_default() * 20;
        self.trust.bookmarks.lock().await.insert(instance, Bookmark { after: page.next, rests_until: started + rest });
        Ok(page.entries)
    }

    /// This family's objects under instances that are neither in use nor given up for this one. A family that was
    /// wiped from the database whole leaves no other trace.
    async fn outside_the_instance(&self) -> Result<Vec<Entry>, Halt> {
        let (store, family) = (&self.trust.store, self.log.family.as_str());
        let root = store.children("").await?;
        // Read after the listing, because an instance is recorded before anything is written under it.
        let known = sqlx::query_as("select * from chain.read_instances()").fetch_all(self.source).await;
        let known: Vec<(String, Option<Uuid>)> = known.map_err(Halt::from_read)?;

        let mut listed = if family == CARETAKER { root.entries } else { Vec::new() };
        for folder in root.folders.iter().filter(|folder| ![KEYS, PROBES].contains(&folder.as_str())) {
            let instance = folder.trim_end_matches('/').parse().ok().filter(|id: &Uuid| format!("{id}/") == *folder);
            if instance.is_some_and(|id| self.log.has_sealed(id) || known.iter().any(|(_, used)| *used == instance)) {
                continue;
            }
            let children = store.children(folder).await?;
            if family == CARETAKER {
                listed.extend(children.entries);
            }
            for below in &children.folders {
                let name = below[folder.len()..].trim_end_matches('/');
                if name == family || family == CARETAKER && known.iter().all(|(other, _)| other != name) {
                    listed.extend(store.page(below, None).await?.entries);
                }
            }
        }
        Ok(listed)
    }

    /// Returns those that are foreign.
    pub(super) async fn sift(&self, listed: Vec<Entry>) -> Result<Vec<Entry>, Halt> {
        if listed.is_empty() {
            return Ok(listed);
        }
        let (paths, versions) = names(&listed);
        let unknown = sqlx::query_as("select * from chain.unknown_objects($1, $2, $3)");
        let unknown = unknown.bind(self.log.instance_id).bind(paths).bind(versions).fetch_all(self.source).await;
        let unknown: Vec<(i32, Option<String>, Option<String>)> = unknown.map_err(Halt::from_read)?;

        let mut foreign = Vec::new();
        for (place, manifest_hash, unsubmitted_jws) in unknown {
            let Some(entry) = listed.get((place as usize).wrapping_sub(1)) else { continue };
            match self.keyring.genuine(&self.trust.store, entry).await? {
                // The emitter has written it, and is about to say so.
                Some(signed) if Some(&signed.jws) == unsubmitted_jws.as_ref() => {}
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
    pub(super) async fn refuse(&self, foreign: Vec<Entry>) -> Result<(), Halt> {
        if foreign.is_empty() {
            return Ok(());
        }
        let (paths, versions) = names(&foreign);
        let markers: Vec<bool> = foreign.iter().map(|entry| entry.is_delete_marker).collect();
        let report = sqlx::query_scalar("select chain.report_objects($1, $2, $3, $4)").bind(self.purpose.token());
        let report = report.bind(paths).bind(versions).bind(markers).fetch_one(self.pool).await;
        let open: Option<Vec<i64>> = report.map_err(Halt::Database)?;
        match open.ok_or(Halt::Superseded)?.as_slice() {
            [] => Ok(()),
            ids => Err(Kind::ForeignObject.found(format!("`lazaretto incidents objects` lists them as {ids:?}"))),
        }
    }
}

fn names(entries: &[Entry]) -> (Vec<&str>, Vec<Option<&str>>) {
    entries.iter().map(|entry| (entry.path.as_str(), entry.version.as_deref())).unzip()
}
