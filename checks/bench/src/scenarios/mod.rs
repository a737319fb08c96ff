//! What is timed. Each scenario has an installation of its own.

mod download;
mod latency;
mod uploads;

use anyhow::Result;
use clap::ValueEnum;

use crate::report::{Figure, Report, Row, Target, Unit};
use crate::rig::{Rig, Site, Store};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Scenario {
    /// Upload to verdict, with a folder as the store
    Folder,
    /// The same on MinIO
    Minio,
    /// One upload with `wait`
    Latency,
    /// A verified download of 100 MB
    Download,
}

impl Scenario {
    pub fn usual() -> Vec<Self> {
        Self::value_variants().to_vec()
    }

    pub async fn run(self, rig: &Rig, report: &Report) -> Result<()> {
        let site = &Site::start(rig, if self == Self::Minio { Store::Minio } else { Store::Folder }).await?;
        let outcome = match self {
            Self::Folder | Self::Minio => uploads::run(site, report).await,
            Self::Latency => latency::run(site, report).await,
            Self::Download => download::run(site, report).await,
        };
        if rig.options.keep {
            eprintln!("The servers stay up until you press Enter. The scenario gave {outcome:?}.");
            let (pressed, enter) = tokio::sync::oneshot::channel();
            // With no terminal there is no Enter, and only Ctrl-C or a signal ends the wait.
            std::thread::spawn(|| match std::io::stdin().lines().next() {
                Some(_) => drop(pressed.send(())),
                None => std::mem::forget(pressed),
            });
            enter.await?;
        }
        outcome
    }
}

pub fn peak_memory(rig: &Rig) -> Row {
    let peak = Figure::plain(rig.peak_memory.get() as f64 / 1024.0, Unit::Other("MiB"));
    Row::new("The server's peak resident memory, over all of the above", peak).target(Target::AtMost(150.0))
}
