//! `make bench`. `docs/reference/performance.md` describes the method.

mod content;
mod load;
mod measure;
mod report;
mod rig;
mod scenarios;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use self::report::Report;
use self::rig::Rig;
use self::scenarios::Scenario;

/// Times Lazaretto beside baselines, and prints Markdown tables. Progress goes to standard error.
#[derive(Parser)]
pub struct Options {
    /// By default, all but `long-transaction`
    #[arg(value_enum)]
    scenarios: Vec<Scenario>,
    /// The binary under test. By default, the `lazaretto` beside this program
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Multiplies every count and duration: 0.1 is a quick look
    #[arg(long, default_value_t = 1.0)]
    fraction: f64,
    /// How often ours and the baseline take turns
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Only the upload rows whose size has this name: 4KiB, 200KB or 5MB
    #[arg(long, value_parser = ["4KiB", "200KB", "5MB"])]
    size: Vec<String>,
    /// A folder of clean files for the scenario `documents`, in place of generated ones
    #[arg(long, value_name = "DIR")]
    documents: Option<PathBuf>,
    /// Keeps each scenario's servers up, for perf and psql, until Enter is pressed
    #[arg(long)]
    keep: bool,
    /// A PostgreSQL setting for profiling, such as track_functions=all
    #[arg(long, value_name = "NAME=VALUE")]
    postgres: Vec<String>,
    /// Where the data goes. It must be on a real disk, or fsync costs nothing
    #[arg(long, default_value = "/var/tmp")]
    dir: PathBuf,
}

impl Options {
    /// `full`, shortened by `--fraction`.
    pub fn count(&self, full: usize) -> usize {
        (full as f64 * self.fraction).ceil() as usize
    }

    pub fn seconds(&self, full: f64) -> Duration {
        Duration::from_secs_f64(full * self.fraction)
    }
}

// One thread keeps the load generator's own cost low.
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let options = Options::parse();
    ensure!(options.fraction > 0.0, "--fraction must be positive");
    let chosen = if options.scenarios.is_empty() { Scenario::usual() } else { options.scenarios.clone() };
    let report = Report::default();
    let stop = lazaretto::serve::become_daemon()?;
    let outcome = stop.run_until_cancelled(run(options, &chosen, &report)).await;
    print!("{report}");
    outcome.context("interrupted")?
}

/// A scenario that fails costs its own rows, and not the rest of a long run.
async fn run(options: Options, chosen: &[Scenario], report: &Report) -> Result<()> {
    let rig = Rig::start(options).await?;
    let mut failed = Vec::new();
    for scenario in chosen {
        let started = Instant::now();
        if let Err(error) = scenario.run(&rig, report).await {
            eprintln!("{scenario:?} FAILED: {error:#}");
            failed.push(scenario);
        }
        eprintln!("{scenario:?} took {:.0?}", started.elapsed());
    }
    report.add(scenarios::peak_memory(&rig));
    ensure!(failed.is_empty(), "these scenarios failed: {failed:?}");
    Ok(())
}
