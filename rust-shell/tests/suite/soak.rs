//! Clients keep working while everything around them is killed, frozen, cut off and filled up.
//!
//! These tests mount file systems, which takes root, so only `make soak` runs them. `SEED` fixes the order of the
//! faults and what each client sends, but not the timing. `FAULTS` is shared between the two stores.

mod checks;
mod client;
mod content;
mod events;
mod faults;
mod full_disk;
mod history;
mod ledger;
pub mod mount;
mod process;
mod relay;
mod sabotage;
mod site;
mod strike;
mod uploads;
mod visits;

use std::time::{Duration, Instant};

use futures::future::join_all;
use tokio_util::sync::CancellationToken;

use self::client::Client;
use self::ledger::Ledger;
use self::site::Site;
use crate::support::Backend;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "run by `make soak`"]
async fn on_a_folder() {
    soak(Backend::Folder).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "run by `make soak`"]
async fn on_minio() {
    soak(Backend::S3).await;
}

async fn soak(backend: Backend) {
    let (seed, count) = (setting("SEED", 1), setting("FAULTS", 200).div_ceil(2));
    let (started, site, ledger) = (Instant::now(), Site::start(backend).await, Ledger::default());
    println!("\nSeed {seed}. The logs are in {}.", site.logs.display());

    let mut violations = Vec::new();
    let soaking = async {
        under_load(&site, &ledger, seed, faults::inject(&site, &ledger, seed, count as usize)).await;
        violations = checks::all(&site, &ledger, Duration::from_secs(90)).await;
    };
    site.supervising(&ledger, soaking).await;

    println!("{ledger}Took {} seconds.", started.elapsed().as_secs());
    assert!(violations.is_empty(), "{} violations with SEED={seed}:\n{}", violations.len(), violations.join("\n"));
    assert_eq!(ledger.work_not_done(), [""; 0], "the load left these out");
}

/// Runs the clients until `meanwhile` is over, they have done each kind of work, and all that they began is answered.
async fn under_load(site: &Site, ledger: &Ledger, seed: u64, meanwhile: impl Future<Output = ()>) {
    let stop = CancellationToken::new();
    let client = |number: u64| Client::new(site, ledger, seed.wrapping_mul(100).wrapping_add(number), stop.clone());
    tokio::join!(
        join_all((0..4).map(|number| uploads::run(client(number)))),
        join_all((10..12).map(|number| visits::run(client(number)))),
        join_all((20..22).map(|number| events::run(client(number)))),
        async {
            meanwhile.await;
            within(Duration::from_secs(60), async || ledger.work_not_done().is_empty()).await;
            stop.cancel();
        }
    );
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// Whether the condition came to hold in time.
async fn within(limit: Duration, mut holds: impl AsyncFnMut() -> bool) -> bool {
    let deadline = Instant::now() + limit;
    while !holds().await {
        if Instant::now() > deadline {
            return false;
        }
        tokio::time::sleep(Duration::from_millis(15)).await;
    }
    true
}
