//! What is timed. Each scenario has an installation of its own.

mod bucket_import;
mod custody;
mod decisions;
mod dev;
mod documents;
mod download;
mod events;
mod feed;
mod idle;
mod intake;
mod latency;
mod long_transaction;
mod rechecks;
mod resumable;
mod scale;
mod tenants;
mod uploads;

use anyhow::Result;
use clap::ValueEnum;

use crate::report::{Figure, Report, Row, Target, Unit};
use crate::rig::{Kind, Rig, Site};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Scenario {
    /// Upload to verdict, with a folder as the store
    Folder,
    /// The same on MinIO
    Minio,
    /// What unpacking adds to clamd's time on documents
    Documents,
    /// One upload with `wait`
    Latency,
    /// Logging events, and verifying them
    Events,
    /// Downloads
    Download,
    /// History, decisions and `reconcile`
    Decisions,
    /// A million files and ten million events
    Scale,
    /// Small uploads behind huge ones
    HugeFiles,
    /// One tenant's upload behind another's work, and claims among many tenants
    Tenants,
    /// Resumable uploads
    Tus,
    /// Resumable uploads and downloads on MinIO
    MinioTransfers,
    /// Rechecks
    Rechecks,
    /// `import` from MinIO
    BucketImport,
    /// `upload`, `import` and the console's form
    Intake,
    /// Export, audit, archive and purge
    Custody,
    /// The feed and webhooks
    Feed,
    /// CPU time with no work, and with readers that only wait
    Idle,
    /// Starting `lazaretto dev`
    Dev,
    /// Ten minutes beside a transaction that stays open
    LongTransaction,
}

impl Scenario {
    pub fn usual() -> Vec<Self> {
        Self::value_variants().iter().copied().filter(|scenario| *scenario != Self::LongTransaction).collect()
    }

    pub async fn run(self, rig: &Rig, report: &Report) -> Result<()> {
        let kind = match self {
            Self::Minio | Self::MinioTransfers => Kind::Minio,
            Self::BucketImport => Kind::MinioWithoutScanner,
            Self::Events | Self::Scale | Self::Intake | Self::Custody | Self::Feed | Self::Dev => Kind::NoScanner,
            _ => Kind::Folder,
        };
        let site = &mut Site::start(rig, kind).await?;
        let outcome = match self {
            Self::Folder | Self::Minio => uploads::run(site, report).await,
            Self::Documents => documents::run(site, report).await,
            Self::Latency => latency::run(site, report).await,
            Self::Events => events::run(site, report).await,
            Self::Download => download::run(site, report).await,
            Self::Decisions => decisions::run(site, report).await,
            Self::Scale => scale::run(site, report).await,
            Self::HugeFiles => latency::beside_huge_files(site, report).await,
            Self::Tenants => tenants::run(site, report).await,
            Self::Tus => resumable::run(site, report).await,
            Self::MinioTransfers => resumable::run(site, report).await.and(download::on_minio(site, report).await),
            Self::Rechecks => rechecks::run(site, report).await,
            Self::BucketImport => bucket_import::run(site, report).await,
            Self::Intake => intake::run(site, report).await,
            Self::Custody => custody::run(site, report).await,
            Self::Feed => feed::run(site, report).await,
            Self::Idle => idle::run(site, report).await,
            Self::Dev => dev::run(site, report).await,
            Self::LongTransaction => long_transaction::run(site, report).await,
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
    let peak = Figure::plain(rig.peak_memory.get() as f64 / 1024.0, Unit::Mebibytes);
    Row::new("Peak resident memory of the server and its unpackers", peak).target(Target::AtMost(300.0))
}
