//! The servers that every scenario shares: PostgreSQL, clamd and MinIO.

mod api;
mod clamd;
mod minio;
mod process;
mod site;

use std::cell::Cell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lazaretto_devstack::postgres::Postgres;
use tempfile::TempDir;
use tokio::process::Command;

pub use self::api::Api;
pub use self::clamd::{Clamd, ask, scan};
pub use self::minio::Minio;
pub use self::process::Cpu;
pub use self::site::{Kind, Site};
use crate::Options;

pub struct Rig {
    pub options: Options,
    pub binary: PathBuf,
    pub postgres: Postgres,
    pub clamd: Clamd,
    /// The most that any server has had resident, in KiB.
    pub peak_memory: Cell<u64>,
    pub folder: TempDir,
}

impl Rig {
    pub async fn start(options: Options) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("lazaretto-bench-").tempdir_in(&options.dir)?;
        // A copy, so that a build during the run changes nothing.
        let given = options.binary.clone().unwrap_or(std::env::current_exe()?.with_file_name("lazaretto"));
        let binary = folder.path().join("lazaretto");
        std::fs::copy(&given, &binary).with_context(|| format!("cannot read {}", given.display()))?;

        let settings: Vec<&str> = options.postgres.iter().map(String::as_str).collect();
        let (clamd_folder, postgres_folder) = (folder.path().join("clamd"), folder.path().join("postgres"));
        let (clamd, postgres) =
            tokio::try_join!(Clamd::start(&binary, clamd_folder), Postgres::start(&postgres_folder, &settings))?;
        warm_up(&postgres).await?;
        Ok(Self { options, binary, postgres, clamd, peak_memory: Cell::new(0), folder })
    }
}

/// A new cluster must create and zero each WAL segment, with every commit waiting, and has yet to touch its buffers.
async fn warm_up(postgres: &Postgres) -> Result<()> {
    let mut db = postgres.connect("postgres").await?;
    for statement in [
        "create table warm (line text); insert into warm select repeat('x', 1000) from generate_series(1, 800000)",
        "drop table warm",
        "checkpoint",
    ] {
        sqlx::raw_sql(statement).execute(&mut db).await?;
    }
    Ok(())
}

/// The binary, with none of the caller's settings.
pub fn lazaretto(binary: &Path) -> Command {
    let mut command = Command::new(binary);
    command.env_clear().kill_on_drop(true);
    command
}

/// What a command that must succeed printed.
pub async fn output(command: &mut Command) -> Result<String> {
    let output = command.output().await?;
    let arguments: Vec<_> = command.as_std().get_args().take(3).collect();
    ensure!(output.status.success(), "{arguments:?}: {}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
