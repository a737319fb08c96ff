//! A verified download, beside the hashing that verifying takes.

use std::hint::black_box;

use anyhow::{Result, ensure};
use aws_lc_rs::digest::{SHA256, digest};

use crate::content::{self, HUGE};
use crate::measure::Sample;
use crate::report::{Report, Row, Target};
use crate::rig::Site;

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    let file = content::unique(HUGE);
    let id = site.api.upload_and_wait(file.clone()).await?;
    let (options, megabytes) = (&site.rig.options, HUGE / 1_000_000);

    let (mut ours, mut bare) = (Sample::default(), Sample::default());
    site.rest().await;
    for _ in 0..options.count(5 * options.rounds as usize) {
        let hash = async {
            black_box(digest(&SHA256, &file));
            Ok(())
        };
        bare += Sample::at_once(site, megabytes, hash).await?;
        let download = async {
            ensure!(site.api.download(&id).await? == HUGE, "a download was cut short");
            Ok(())
        };
        ours += Sample::at_once(site, megabytes, download).await?;
    }
    let row = Row::new("Verified download of 100 MB", ours.rate("MB"));
    report.add(row.beside("SHA-256 on one core", bare.rate("MB")).target(Target::AtLeast(0.6)));
    Ok(())
}
