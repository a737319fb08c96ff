//! Works out every tenant's tree from a family's export, and compares the trees with each anchor.
//!
//! An export comes shard by shard, and a tree grows anchor by anchor. So the leaves wait in a temporary file for each
//! shard, and memory does not grow with the events.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{BufReader, BufWriter, ErrorKind, Read, Result, Seek, Write};

use lazaretto_proof::tree::{self, Forest, Hash};
use lazaretto_proof::{Kind, Manifest, Trees};

use super::shards::Shards;
use super::{Pin, Report};

type Place = (i32, i32);

#[derive(Default)]
pub struct Replay {
    steps: Vec<Step>,
    /// The last seq that the anchors give each shard.
    ends: BTreeMap<Place, i64>,
    spools: BTreeMap<Place, BufWriter<File>>,
    /// The number that stands for each tenant in a spool.
    tenants: HashMap<String, u64>,
}

/// An anchor with trees.
struct Step {
    seq: i64,
    epoch: i32,
    tips: Vec<i64>,
    trees: Trees,
}

impl Replay {
    pub fn expect(&mut self, manifest: &Manifest) {
        let Manifest { seq, epoch, .. } = *manifest;
        let tips: Vec<_> = manifest.tips.iter().map(|tip| tip.seq).collect();
        self.ends.extend(tips.iter().zip(0..).map(|(tip, shard)| ((epoch, shard), *tip)));
        self.steps.extend(manifest.trees.clone().map(|trees| Step { seq, epoch, tips, trees }));
    }

    pub fn add(&mut self, place: Place, seq: i64, tenant: &str, event_hash: &str) -> Result<()> {
        let is_wanted = !self.steps.is_empty() && self.ends.get(&place).is_some_and(|end| seq <= *end);
        let (true, Ok(event_hash)) = (is_wanted, event_hash.parse()) else { return Ok(()) };
        let number = self.tenants.get(tenant).copied().unwrap_or_else(|| {
            let next = self.tenants.len() as u64;
            *self.tenants.entry(tenant.to_owned()).or_insert(next)
        });
        let spool = match self.spools.entry(place) {
            Entry::Occupied(spool) => spool.into_mut(),
            Entry::Vacant(free) => free.insert(BufWriter::new(tempfile::tempfile()?)),
        };
        spool.write_all(&seq.to_be_bytes())?;
        spool.write_all(&number.to_be_bytes())?;
        spool.write_all(&tree::leaf(place.0, place.1, seq, event_hash).0)
    }

    /// Returns the trees at the last anchor.
    pub fn run(self, pin: &Pin, shards: &Shards, report: &mut Report) -> Result<Option<Forest>> {
        // The anchors before the pinned one may not have been read, so the pin brings the trees as they were there.
        let resume_at = pin.seen.keys().next_back().filter(|_| pin.trees.is_some()).copied().unwrap_or(0);
        let steps = &self.steps[self.steps.partition_point(|step| step.seq < resume_at)..];
        let Some(first) = steps.first() else { return Ok(None) };
        let names: HashMap<_, _> = self.tenants.iter().map(|(name, number)| (*number, name)).collect();
        let mut spools = BTreeMap::new();
        for (place, spool) in self.spools {
            let mut file = spool.into_inner()?;
            file.rewind()?;
            spools.insert(place, BufReader::new(file));
        }

        let mut forest = pin.trees.clone().unwrap_or_default();
        let mut cursors = BTreeMap::new();
        for (&place, &end) in &self.ends {
            let start = match pin.trees {
                Some(_) => first.reach(place, end),
                None => first.trees.start(place.0, place.1).map_or(0, |tip| tip.seq),
            };
            if pin.trees.is_none() && !(0..=shards.purged(place)).contains(&start) {
                report.find_in(place, Kind::WrongTree, &format!("the trees leave out the events through seq {start}"));
            }
            cursors.insert(place, start);
        }

        let mut from_epoch = 0;
        for step in steps {
            for (&place, cursor) in cursors.range_mut((from_epoch, 0)..=(step.epoch, i32::MAX)) {
                for seq in cursor.saturating_add(1)..=step.reach(place, self.ends[&place]) {
                    let Some((tenant, leaf)) = spools.get_mut(&place).map_or(Ok(None), |spool| find(spool, seq))?
                    else {
                        report.find_in(place, Kind::WrongTree, &format!("the export has no leaf for seq {seq}"));
                        return Ok(None);
                    };
                    forest.push(names[&tenant], leaf);
                    *cursor = seq;
                }
            }
            if !forest.is_signed_as(&step.trees) {
                report.find("wrong_tree", format!("anchor {} signs other trees than its events give", step.seq));
                return Ok(None);
            }
            from_epoch = step.epoch;
        }
        Ok(Some(forest))
    }
}

impl Step {
    /// How far it covers a shard that ends at `end`.
    fn reach(&self, (epoch, shard): Place, end: i64) -> i64 {
        match epoch.cmp(&self.epoch) {
            std::cmp::Ordering::Less => end,
            std::cmp::Ordering::Equal => self.tips.get(shard as usize).copied().unwrap_or(0),
            std::cmp::Ordering::Greater => 0,
        }
    }
}

/// Reads on to the leaf with this seq.
fn find(spool: &mut impl Read, wanted: i64) -> Result<Option<(u64, Hash)>> {
    let (mut seq, mut tenant, mut leaf) = ([0; 8], [0; 8], [0; 32]);
    loop {
        match spool.read_exact(&mut seq) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(None),
            read => read?,
        }
        spool.read_exact(&mut tenant)?;
        spool.read_exact(&mut leaf)?;
        if i64::from_be_bytes(seq) == wanted {
            return Ok(Some((u64::from_be_bytes(tenant), Hash(leaf))));
        }
    }
}
