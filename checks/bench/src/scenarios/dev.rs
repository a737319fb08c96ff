//! `lazaretto dev` until it is ready, beside starting PostgreSQL and clamd with nothing in them.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use lazaretto_devstack::clamd::Clamd;
use lazaretto_devstack::postgres::Postgres;
use lazaretto_devstack::{Child, test_signatures};
use nix::sys::signal::Signal;

use crate::report::{Figure, Report, Row, Unit};
use crate::rig::{self, Site};

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    let folder = site.folder.path();
    for start in ["first", "next"] {
        let started = Instant::now();
        let servers = start_bare(folder).await?;
        let bare = since(started);
        drop(servers);

        let started = Instant::now();
        let _dev = start_dev(site, folder).await?;
        let row = Row::new(format!("`dev`, the {start} start, with its probes of clamd"), since(started));
        report.add(row.beside("PostgreSQL and clamd, empty", bare));
    }
    Ok(())
}

fn since(started: Instant) -> Figure {
    Figure::plain(started.elapsed().as_secs_f64(), Unit::Seconds)
}

async fn start_dev(site: &Site<'_>, folder: &Path) -> Result<Child> {
    let (mut command, data) = (rig::lazaretto(&site.rig.binary), folder.join("dev"));
    command.args(["dev", "--test-signatures", "--listen", "127.0.0.1:0", "--data-dir"]).arg(&data);
    command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
    let mut dev = Child::spawn(command.as_std_mut(), &folder.join("dev.log"), Signal::SIGTERM)?;
    dev.wait_until(Duration::from_secs(120), async || data.join("dev.env").exists()).await?;
    Ok(dev)
}

async fn start_bare(folder: &Path) -> Result<(Postgres, Child)> {
    let clamd = Clamd { folder: folder.into(), database: folder.join("signatures"), socket: folder.join("clamd.sock") };
    test_signatures::write(&clamd.database)?;
    Ok((Postgres::start(&folder.join("postgres"), &[]).await?, clamd.start(&clamd.fit_settings(100 << 20)).await?))
}
