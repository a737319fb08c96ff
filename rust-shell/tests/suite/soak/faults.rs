//! The kinds of fault, and the seeded order in which they come.

use std::cell::RefCell;
use std::collections::VecDeque;

use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use tokio::time::sleep;

use super::ledger::Ledger;
use super::process::Role;
use super::site::Site;
use super::strike::Strike;
use crate::support::Backend;

const MOST_MISSES: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    KillApi,
    KillScanner,
    KillChainWorker,
    KillEmitter,
    KillClamd,
    KillPostgres,
    KillPostgresBackend,
    FreezeScanner,
    FreezeChainWorker,
    FreezeEmitter,
    CutStore,
    BlackHoleStore,
    FillStore,
    FillClamdFolder,
}

const DECK: [Fault; 17] = [
    Fault::KillApi,
    Fault::KillApi,
    Fault::KillScanner,
    Fault::KillScanner,
    Fault::KillChainWorker,
    Fault::KillEmitter,
    Fault::KillClamd,
    Fault::KillClamd,
    Fault::KillPostgres,
    Fault::KillPostgresBackend,
    Fault::FreezeScanner,
    Fault::FreezeChainWorker,
    Fault::FreezeEmitter,
    Fault::CutStore,
    Fault::BlackHoleStore,
    Fault::FillStore,
    Fault::FillClamdFolder,
];

/// Two at a time, until at least `count` have hit, and each kind among them. A miss is tried again later.
pub async fn inject(site: &Site, ledger: &Ledger, seed: u64, count: usize) {
    let (mut random, mut plan) = (StdRng::seed_from_u64(seed), VecDeque::new());
    while plan.len() < count.max(1) {
        let mut deck = DECK.map(|fault| match (fault, site.backend) {
            (Fault::BlackHoleStore, Backend::Folder) => Fault::CutStore,
            _ => fault,
        });
        deck.shuffle(&mut random);
        plan.extend(deck.map(|fault| (fault, random.random::<u64>(), 0)));
    }
    plan.truncate(count.max(DECK.len()));

    let plan = RefCell::new(plan);
    let next = || plan.borrow_mut().pop_front();
    let lane = async || {
        while let Some((fault, seed, misses)) = next() {
            let mut strike = Strike { site, ledger, random: StdRng::seed_from_u64(seed) };
            sleep(strike.some_time(100..900)).await;
            let hit = fault.run(&mut strike).await;
            let line = format!("{}: {fault:?}", if hit { "fault" } else { "missed" });
            println!("{} {line}", chrono::Utc::now().format("%T%.3f"));
            ledger.count(line);
            if !hit {
                assert!(misses < MOST_MISSES, "{fault:?} keeps missing");
                plan.borrow_mut().push_back((fault, seed.wrapping_add(1), misses + 1));
            }
        }
    };
    tokio::join!(lane(), lane());
}

impl Fault {
    /// Whether it hit.
    async fn run(self, strike: &mut Strike<'_>) -> bool {
        match self {
            Self::KillApi => strike.kill_api().await,
            Self::KillScanner => strike.kill_scanner().await,
            Self::KillChainWorker => strike.kill_at_work(Role::Chain).await,
            Self::KillEmitter => strike.kill_at_work(Role::Emitter).await,
            Self::KillClamd => strike.kill_clamd().await,
            Self::KillPostgres => strike.kill_postgres(true).await,
            Self::KillPostgresBackend => strike.kill_postgres(false).await,
            Self::FreezeScanner => strike.freeze_scanner().await,
            Self::FreezeChainWorker => strike.freeze_at_work(Role::Chain).await,
            Self::FreezeEmitter => strike.freeze_at_work(Role::Emitter).await,
            Self::CutStore => strike.cut_store().await,
            Self::BlackHoleStore => strike.black_hole_store().await,
            Self::FillStore => strike.fill_store().await,
            Self::FillClamdFolder => strike.fill_clamd_folder().await,
        }
    }
}
