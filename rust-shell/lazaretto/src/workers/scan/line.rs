//! The files that a worker has claimed and not started, in the order that `claim` gave, and whose files it is scanning.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use itertools::Itertools;
use serde_json::Value;
use tokio::task::Id;
use tokio::time::Instant;

use super::pass::Claimed;

/// A file goes back to the queue if no slot has come free for it by then.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Line {
    /// Each with the time at which it goes back.
    waiting: VecDeque<(Claimed, Instant)>,
    /// The tenant and the start of each pass.
    running: HashMap<Id, (String, Instant)>,
}

impl Line {
    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    pub fn add(&mut self, files: impl Iterator<Item = Claimed>) {
        let until = Instant::now() + LONGEST_WAIT;
        let (first, last): (Vec<_>, Vec<_>) = files.map(|file| (file, until)).partition(|(file, _)| file.goes_first);
        first.into_iter().rev().for_each(|file| self.waiting.push_front(file));
        self.waiting.extend(last);
    }

    /// The first that may start with so many slots free.
    pub fn next(&mut self, free_slots: usize) -> Option<Claimed> {
        let has_a_slot = |tenant| self.running.values().any(|(running, _)| Some(running) == tenant);
        // With only two slots, keeping one free would halve the work.
        let is_last_slot = free_slots == 1 && self.running.len() > 1;
        let place = self.waiting.iter().position(|(Claimed { claim, .. }, _)| {
            free_slots > 0 && !(is_last_slot && claim.leaves_a_slot && has_a_slot(claim.tenant.as_ref()))
        })?;
        self.waiting.remove(place).map(|(claimed, _)| claimed)
    }

    /// Those that have waited too long, or all.
    pub fn give_up(&mut self, all: bool) -> Vec<Claimed> {
        let (late, kept): (VecDeque<_>, _) =
            self.waiting.drain(..).partition(|(_, until)| all || *until < Instant::now());
        self.waiting = kept;
        late.into_iter().map(|(claimed, _)| claimed).collect()
    }

    pub fn started(&mut self, pass: Id, tenant: Option<String>) {
        self.running.insert(pass, (tenant.unwrap_or_default(), Instant::now()));
    }

    pub fn ended(&mut self, pass: Id) {
        self.running.remove(&pass);
    }

    pub fn waiting_tenants(&self) -> Vec<String> {
        self.waiting.iter().filter_map(|(claimed, _)| claimed.claim.tenant.as_ref()).unique().cloned().collect()
    }

    pub fn running_seconds(&self) -> Value {
        let seconds = self.running.values().map(|(tenant, start)| (tenant, start.elapsed().as_secs_f64()));
        serde_json::json!(seconds.into_grouping_map().sum())
    }
}
