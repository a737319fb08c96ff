//! The loop that keeps a scanner's slots filled with passes.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::task::{Id, JoinError, JoinSet};
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::Scanner;
use super::clamd_pool::{ClamdPool, ProbedSession};
use super::fitness::Reporter;
use super::line::Line;
use super::pass::{self, Claimed};
use super::settler::{Ended, Settler};
use crate::db;
use crate::db::quarantine::scanning::{self, Facts, Unfinished};

const POLL: Duration = Duration::from_millis(200);
const DATABASE_RETRY: Duration = Duration::from_secs(1);
/// Small files are scanned faster than they can be claimed one by one.
const CLAIM_AHEAD: i32 = 32;
/// How often a worker with files waiting asks whether another tenant should go before them.
const ASK_FOR_OTHERS: Duration = Duration::from_millis(20);

struct Worker {
    scanner: Arc<Scanner>,
    clamd_pool: ClamdPool,
    reporter: Reporter,
    line: Line,
    claimed_at: Instant,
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
        line: Line::default(),
        claimed_at: Instant::now(),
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
        let is_spare_time = worker.free_slots() > 0 && worker.line.waiting() == 0 && worker.settler.is_awaited();
        if is_spare_time || worker.settler.due().is_some_and(|due| due <= Instant::now()) {
            worker.settler.send();
        }
        if let Err(error) = worker.fill_slots(&shutdown).await {
            tracing::warn!(error = db::describe(&error), "the scanner cannot reach the database");
            worker.reporter.force_health_report();
            shutdown.run_until_cancelled(sleep(DATABASE_RETRY)).await;
        }
        tokio::select! {
            Some(ended) = worker.passes.join_next_with_id() => worker.take_back(ended),
            () = scanner.wakeups.queued.notified() => {}
            () = sleep_until(worker.settler.due().unwrap_or_else(|| Instant::now() + POLL)) => {}
            () = sleep(ASK_FOR_OTHERS), if worker.line.waiting() > 0 => {}
            () = shutdown.cancelled() => {}
        }
        while let Some(ended) = worker.passes.try_join_next_with_id() {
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
        let waiting = self.line.waiting();
        let running_low = (1..=self.refill_at).contains(&waiting) && !self.reporter.is_due();
        let for_others = waiting > 0 && !running_low;
        let is_time =
            if for_others { self.claimed_at.elapsed() >= ASK_FOR_OTHERS } else { running_low || self.free_slots() > 0 };
        if !is_time || self.running_suspect {
            return Ok(());
        }
        if shutdown.run_until_cancelled(self.settler.catch_up()).await.is_none() {
            return Ok(());
        }
        // The report needs a clamd session that no pass is using.
        if self.reporter.is_due() && self.free_slots() > 0 {
            let report = self.reporter.report(&scanner, &mut self.clamd_pool, false);
            let Some(reported) = shutdown.run_until_cancelled(report).await else { return Ok(()) };
            reported?;
        }

        let (slots, large_slots) = (self.free_slots() as i32, self.large_slots.available_permits() as i32);
        let (running, waiting) =
            (self.line.running_seconds(), if for_others { self.line.waiting_tenants() } else { Vec::new() });
        let busy = !self.passes.is_empty();
        let claiming =
            scanning::claim(&scanner.db, &scanner.name, slots, busy, large_slots, CLAIM_AHEAD, running, waiting);
        let (at, mut claiming) = (Instant::now(), pin!(claiming));
        self.claimed_at = at;
        let claims = loop {
            tokio::select! {
                claims = &mut claiming => break claims?,
                Some(ended) = self.passes.join_next_with_id(), if self.line.waiting() > 0 => {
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
        if !for_others {
            self.refill_at = claims.len() / 2;
        }
        self.line.add(claims.into_iter().map(|claim| Claimed { claim, at, goes_first: for_others }));
        self.start_waiting();
        Ok(())
    }

    fn start_waiting(&mut self) {
        self.give_up_waiting(false);
        while let Some(claimed) = self.line.next(self.free_slots()) {
            let mut clamd = if claimed.claim.scan { self.clamd_pool.lend() } else { None };
            let large_slot = claimed.claim.large.then(|| self.large_slots.clone().try_acquire_owned());
            let (scanner, hand_back) = (self.scanner.clone(), self.hand_back.clone());
            let tenant = claimed.claim.tenant.clone();
            let pass = self.passes.spawn(async move {
                let started = Instant::now();
                let seen = pass::run(&scanner, &claimed, clamd.as_mut(), &hand_back).await;
                drop(large_slot);
                ((claimed, Facts { seconds: started.elapsed().as_secs_f32(), ..seen }), clamd)
            });
            self.line.started(pass.id(), tenant);
        }
    }

    fn give_up_waiting(&mut self, all: bool) {
        self.line
            .give_up(all)
            .into_iter()
            .for_each(|claimed| self.settler.add((claimed, Facts::unfinished(Unfinished::Unstarted))));
    }

    fn take_back(&mut self, ended: Result<(Id, (Ended, Option<ProbedSession>)), JoinError>) {
        self.line.ended(ended.as_ref().map_or_else(JoinError::id, |(pass, _)| *pass));
        let all_well = match ended {
            Ok((_, (ended, clamd))) => {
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
            self.give_up_waiting(true);
        }
    }

    /// Gives passes the grace period to end, and then hands their files back.
    async fn finish(mut self) {
        self.give_up_waiting(true);
        let (grace, hand_back) = (self.scanner.config.shutdown_grace, self.hand_back.clone());
        tokio::spawn(async move {
            sleep(grace).await;
            hand_back.cancel();
        });
        self.settler.send();
        while let Some(ended) = self.passes.join_next_with_id().await {
            self.take_back(ended);
            self.settler.send();
        }
        self.settler.finish().await;
        if let Err(error) = scanning::retire(&self.scanner.db, &self.scanner.name).await {
            tracing::warn!(error = db::describe(&error), "the scanner could not sign off");
        }
    }
}
