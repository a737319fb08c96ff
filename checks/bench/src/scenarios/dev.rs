//! `lazaretto dev` until it is ready, beside starting PostgreSQL and clamd with nothing in them.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use lazaretto::local::clamd::Clamd;
use lazaretto::local::postgres::Postgres;
use lazaretto::local::{Child, test_signatures};
use nix::sys::signal::Signal;

use crate::measure::Sample;
use crate::report::{Figure, Report, Row};
use crate::rig::{self, Site};

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    let mut totals: [[Sample; 2]; 2] = Default::default();
    for round in 0..site.rig.options.rounds {
        let folder = site.folder.path().join(round.to_string());
        std::fs::create_dir(&folder)?;
        for [ours, bare] in &mut totals {
            // What is started outlives the clock, so that stopping is not timed.
            let (mut servers, mut dev) = (None, None);
            *bare += Sample::of(site, 1, async { start_bare(&folder).await.map(|up| servers = Some(up)) }).await?;
            drop(servers);
            *ours += Sample::of(site, 1, async { start_dev(site, &folder).await.map(|up| dev = Some(up)) }).await?;
        }
    }
    for (name, samples) in ["first", "next"].into_iter().zip(totals) {
        // Its processes are not among those whose CPU time is read.
        let [ours, bare] = samples.map(|sample| Figure { cpu: None, ..sample.time() });
        report.add(Row::new(format!("`dev`, the {name} start"), ours).beside("PostgreSQL and clamd, empty", bare));
    }
    Ok(())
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
