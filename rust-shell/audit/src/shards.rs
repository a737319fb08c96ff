//! What the anchors promise of each shard, and how far the export keeps that promise.

use std::collections::BTreeMap;
use std::time::Duration;

use chrono::{DateTime, Utc};
use lazaretto_proof::erasure::Stubs;
use lazaretto_proof::format::{Shard, Tip, ZERO_HASH};
use lazaretto_proof::rows::{self, Row, Rules};
use lazaretto_proof::{Boundary, Kind, Signed};

use super::Report;

#[derive(Default)]
pub struct Shards {
    walks: BTreeMap<(i32, i32), Walk>,
    last_signed_at: DateTime<Utc>,
}

struct Walk {
    shard: Shard,
    /// The hashes that anchors give, by seq.
    signed: BTreeMap<i64, String>,
    /// For each tip, the earliest date of an anchor that covers it.
    dates: BTreeMap<i64, DateTime<Utc>>,
    must_reach: i64,
    closed_at: Option<i64>,
    may_purge: i64,
    purged: i64,
    cursor: Tip,
    /// The last seq at which the walk met a signed hash.
    proven: i64,
    /// When the oldest row that no anchor covers was received.
    waiting_since: Option<DateTime<Utc>>,
    /// One finding is enough: all that follows it is unproven.
    failed: bool,
}

impl Shards {
    /// `covered` says that the anchor is older than the export, which must therefore reach its tips.
    pub fn promise(&mut self, anchor: &Signed, covered: bool) {
        let manifest = &anchor.manifest;
        // After the clock was set back, a later anchor is the better proof of when earlier rows existed.
        if manifest.issued_at < std::mem::replace(&mut self.last_signed_at, manifest.issued_at) {
            for walk in self.walks.values_mut() {
                let too_late = walk.dates.values_mut().rev().take_while(|date| **date > manifest.issued_at);
                too_late.for_each(|date| *date = manifest.issued_at);
            }
        }
        if manifest.seq == 1 {
            self.open(anchor, manifest.epoch, manifest.shard_count, ZERO_HASH);
        }
        for (tip, number) in manifest.tips.iter().zip(0..) {
            let Some(walk) = self.walks.get_mut(&(manifest.epoch, number)) else { continue };
            walk.signed.insert(tip.seq, tip.hash.clone());
            walk.dates.entry(tip.seq).or_insert(manifest.issued_at);
            walk.must_reach = if covered { tip.seq } else { walk.must_reach };
            walk.closed_at = manifest.next_shard_count.map(|_| tip.seq);
        }
        for Boundary { epoch, shard, tip } in &manifest.boundaries {
            let Some(walk) = self.walks.get_mut(&(*epoch, *shard)) else { continue };
            walk.signed.entry(tip.seq).or_insert_with(|| tip.hash.clone());
            walk.may_purge = walk.may_purge.max(manifest.purges_through(*epoch, *shard));
        }
        if let Some(count) = manifest.next_shard_count {
            self.open(anchor, manifest.epoch + 1, count, &anchor.hash);
        }
    }

    fn open(&mut self, Signed { manifest, .. }: &Signed, epoch: i32, count: i32, opened_from: &str) {
        for number in 0..count {
            let (instance, family, opened_from) = (manifest.instance, manifest.family.clone(), opened_from.to_owned());
            let shard = Shard { instance, family, epoch, number, count, opened_from };
            let walk = Walk {
                cursor: shard.origin(),
                shard,
                signed: BTreeMap::new(),
                dates: BTreeMap::new(),
                must_reach: 0,
                closed_at: None,
                may_purge: 0,
                purged: 0,
                proven: 0,
                waiting_since: None,
                failed: false,
            };
            self.walks.insert((epoch, number), walk);
        }
    }

    /// Starts a shard's walk after its purged rows.
    pub fn skip(&mut self, Boundary { epoch, shard, tip }: &Boundary, report: &mut Report) {
        let Some(walk) = self.walks.get_mut(&(*epoch, *shard)) else { return };
        if !(1..=walk.may_purge).contains(&tip.seq) {
            return walk.fail(report, Kind::MissingSeq, &format!("no anchor allows the purge through seq {}", tip.seq));
        }
        (walk.purged, walk.proven) = (tip.seq, tip.seq);
        report.purged_existed_by =
            report.purged_existed_by.max(walk.dates.range(tip.seq..).next().map(|(_, date)| *date));
        walk.arrive(tip.clone(), report);
    }

    pub fn check(&mut self, rules: &Rules, stubs: &Stubs, place: (i32, i32), row: Row, report: &mut Report) {
        let Row { seq, received_at, .. } = row;
        let Some(walk) = self.walks.get_mut(&place) else {
            return report.find_in(place, Kind::ForeignRows, &format!("seq {seq} is in no anchored shard"));
        };
        if walk.failed {
            return;
        }
        if walk.closed_at.is_some_and(|last| seq > last) {
            return walk.fail(report, Kind::ManifestDivergence, &format!("seq {seq} came after the closure"));
        }
        match rows::check(rules, stubs, &walk.shard, walk.cursor.clone(), &[row]) {
            Ok(tip) => walk.arrive(tip, report),
            Err(finding) => walk.fail(report, finding.kind, &finding.evidence),
        }
        if walk.signed.last_key_value().is_none_or(|(last, _)| seq > *last) {
            walk.waiting_since = Some(walk.waiting_since.map_or(received_at, |time| time.min(received_at)));
        }
    }

    pub fn finish(&mut self, max_lag: Duration, report: &mut Report) {
        for walk in self.walks.values_mut() {
            if !walk.failed && walk.cursor.seq < walk.must_reach {
                let detail = format!("it is anchored through seq {}, and ends at {}", walk.must_reach, walk.cursor.seq);
                walk.fail(report, Kind::ManifestDivergence, &detail);
            }
            report.events_purged += walk.purged;
            report.events_proven += walk.proven - walk.purged;
            report.events_unanchored += if walk.failed { 0 } else { walk.cursor.seq - walk.proven };
        }
        report.events_proven = (report.events_proven - report.events_erased).max(0);
        if let Some(since) = self.walks.values().filter_map(|walk| walk.waiting_since).min()
            && (report.exported_at - since).to_std().is_ok_and(|waited| waited > max_lag)
        {
            report.find("stale", format!("an event of {since} is still under no anchor"));
        }
    }

    pub fn are_whole(&self) -> bool {
        self.walks.values().all(|walk| !walk.failed)
    }

    pub fn purged(&self, place: (i32, i32)) -> i64 {
        self.walks.get(&place).map_or(0, |walk| walk.purged)
    }

    /// The earliest signed date by which the row is known to have existed.
    pub fn existed_by(&self, epoch: i32, shard: i32, seq: i64) -> Option<DateTime<Utc>> {
        self.walks.get(&(epoch, shard))?.dates.range(seq..).next().map(|(_, date)| *date)
    }

    pub fn proves(&self, epoch: i32, shard: i32, seq: i64) -> bool {
        self.walks.get(&(epoch, shard)).is_some_and(|walk| !walk.failed && seq <= walk.proven)
    }
}

impl Walk {
    fn arrive(&mut self, tip: Tip, report: &mut Report) {
        match self.signed.get(&tip.seq) {
            Some(hash) if *hash == tip.hash => self.proven = tip.seq,
            Some(hash) => {
                let detail = format!("seq {} is anchored as {hash}, and is now {}", tip.seq, tip.hash);
                self.fail(report, Kind::ManifestDivergence, &detail);
            }
            None => {}
        }
        self.cursor = tip;
    }

    fn fail(&mut self, report: &mut Report, kind: Kind, detail: &str) {
        self.failed = true;
        report.find_in((self.shard.epoch, self.shard.number), kind, detail);
    }
}
