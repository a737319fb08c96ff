//! The loop that keeps a scanner's slots filled with passes.

use std::collections::VecDeque;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::task::{JoinError, JoinSet};
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::Scanner;
use super::clamd_pool::{ClamdPool, ProbedSession};
use super::fitness::Reporter;
use super::pass::{self, Claimed};
use super::settler::{Ended, Settler};
use crate::db;
use crate::db::quarantine::scanning::{self, Facts, Unfinished};

const POLL: Duration = Duration::from_millis(200);
const DATABASE_RETRY: Duration = Duration::from_secs(1);
/// Small files are scanned faster than they can be claimed one by one.
const CLAIM_AHEAD: i32 = 32;
/// A file that was claimed ahead goes back to the queue if no slot has come free by then.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

struct Worker {
    scanner: Arc<Scanner>,
    clamd_pool: ClamdPool,
    reporter: Reporter,
    /// Each with the time at which it goes back.
    waiting: VecDeque<(Claimed, Instant)>,
    /// When only this many files are waiting, more are claimed, so that no slot stands empty during the call.
    refill_at: usize,
    passes: JoinSet<(Ended, Option<ProbedSession>)>,
    large_slots: Arc<Semaphore>,
    settler: Settler,
    hand_back: CancellationToken,
    running_suspect: bool,
}

pub async fn run(scanner: Arc<Scanner>, shutdown: CancellationToken) {
    let (slots, hand_back) = (scanner.config.scan_concurrency, CancellationToken::new());
    let mut worker = Worker {
        scanner: scanner.clone(),
        clamd_pool: ClamdPool::new(&scanner.config),
        reporter: Reporter::new(),
        waiting: VecDeque::new(),
        refill_at: 0,
        passes: JoinSet::new(),
        // A quarter of the slots is kept from large files, so that they cannot starve the small ones.
        large_slots: Arc::new(Semaphore::new((slots * 3 / 4).max(1))),
        settler: Settler::new(scanner.clone(), hand_back.clone()),
        hand_back,
        running_suspect: false,
    };
    while !shutdown.is_cancelled() {
        worker.start_waiting();
        let is_spare_time = worker.free_slots() > 0 && worker.settler.is_awaited();
        if is_spare_time || worker.settler.due().is_some_and(|due| due <= Instant::now()) {
            worker.settler.send();
        }
        if let Err(error) = worker.fill_slots(&shutdown).await {
            tracing::warn!(error = db::describe(&error), "the scanner cannot reach the database");
            worker.reporter.force_health_report();
            shutdown.run_until_cancelled(sleep(DATABASE_RETRY)).await;
        }
        tokio::select! {
            Some(ended) = worker.passes.join_next() => worker.take_back(ended),
            () = scanner.wakeups.queued.notified() => {}
            () = sleep_until(worker.settler.due().unwrap_or_else(|| Instant::now() + POLL)) => {}
            () = shutdown.cancelled() => {}
        }
        while let Some(ended) = worker.passes.try_join_next() {
            worker.take_back(ended);
        }
    }
    worker.finish().await;
}

impl Worker {
    fn free_slots(&self) -> usize {
        self.scanner.config.scan_concurrency - self.passes.len()
    }

    async fn fill_slots(&mut self, shutdown: &CancellationToken) -> sqlx::Result<()> {
        let scanner = self.scanner.clone();
        self.running_suspect &= !self.passes.is_empty();
        let running_low = (1..=self.refill_at).contains(&self.waiting.len()) && !self.reporter.is_due();
        if !(self.free_slots() > 0 || running_low) || self.running_suspect {
            return Ok(());
        }
        if shutdown.run_until_cancelled(self.settler.catch_up()).await.is_none() {
            return Ok(());
        }
        if self.reporter.is_due() && !running_low {
            let report = self.reporter.report(&scanner, &mut self.clamd_pool, false);
            let Some(reported) = shutdown.run_until_cancelled(report).await else { return Ok(()) };
            reported?;
        }

        let (slots, large_slots) = (self.free_slots() as i32, self.large_slots.available_permits() as i32);
        let claiming =
            scanning::claim(&scanner.db, &scanner.name, slots, !self.passes.is_empty(), large_slots, CLAIM_AHEAD);
        let (at, mut claiming) = (Instant::now(), pin!(claiming));
        self.refill_at = 0;
        let claims = loop {
            tokio::select! {
                claims = &mut claiming => break claims?,
                Some(ended) = self.passes.join_next(), if !self.waiting.is_empty() => {
                    self.take_back(ended);
                    self.start_waiting();
                }
            }
        };
        self.running_suspect = claims.iter().any(|claim| claim.alone);
        if self.running_suspect {
            // If clamd breaks now, it must be this file's doing. Should the report fail, the pass gets no session.
            let report = self.reporter.report(&scanner, &mut self.clamd_pool, true);
            if !matches!(shutdown.run_until_cancelled(report).await, Some(Ok(()))) {
                self.clamd_pool.disconnect();
            }
        }
        self.refill_at = claims.len() / 2;
        let until = Instant::now() + LONGEST_WAIT;
        self.waiting.extend(claims.into_iter().map(|claim| (Claimed { claim, at }, until)));
        self.start_waiting();
        Ok(())
    }

    fn start_waiting(&mut self) {
        if self.waiting.front().is_some_and(|(_, until)| *until < Instant::now()) {
            self.give_up_waiting();
        }
        while self.free_slots() > 0
            && let Some((claimed, _)) = self.waiting.pop_front()
        {
            let mut clamd = if claimed.claim.scan { self.clamd_pool.lend() } else { None };
            let large_slot = claimed.claim.large.then(|| self.large_slots.clone().try_acquire_owned());
            let (scanner, hand_back) = (self.scanner.clone(), self.hand_back.clone());
            self.passes.spawn(async move {
                let seen = pass::run(&scanner, &claimed, clamd.as_mut(), &hand_back).await;
                drop(large_slot);
                ((claimed, seen), clamd)
            });
        }
    }

    fn give_up_waiting(&mut self) {
        self.waiting
            .drain(..)
            .for_each(|(claimed, _)| self.settler.add((claimed, Facts::unfinished(Unfinished::Unstarted))));
    }

    fn take_back(&mut self, ended: Result<(Ended, Option<ProbedSession>), JoinError>) {
        let all_well = match ended {
            Ok((ended, clamd)) => {
                let completed = ended.1.unfinished.is_none();
                self.settler.add(ended);
                clamd.is_none_or(|clamd| self.clamd_pool.take_back(clamd)) && completed
            }
            Err(_) => {
                tracing::error!("a pass panicked, and its claim is left to lapse");
                self.clamd_pool.disconnect();
                false
            }
        };
        if !all_well {
            self.reporter.force_health_report();
            self.give_up_waiting();
        }
    }

    /// Gives passes the grace period to end, and then hands their files back.
    async fn finish(mut self) {
        self.give_up_waiting();
        let (grace, hand_back) = (self.scanner.config.shutdown_grace, self.hand_back.clone());
        tokio::spawn(async move {
            sleep(grace).await;
            hand_back.cancel();
        });
        self.settler.send();
        while let Some(ended) = self.passes.join_next().await {
            self.take_back(ended);
            self.settler.send();
        }
        self.settler.finish().await;
        if let Err(error) = scanning::retire(&self.scanner.db, &self.scanner.name).await {
            tracing::warn!(error = db::describe(&error), "the scanner could not sign off");
        }
    }
}
