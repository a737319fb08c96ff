//! One upload with `wait` on an idle server, beside one bare scan.

use std::time::Duration;

use anyhow::Result;

use crate::content::{self, MEDIUM};
use crate::measure::Latencies;
use crate::report::{Report, Row, Target};
use crate::rig::{Site, scan};

/// Lets the last upload's work end before the next begins.
const PAUSE: Duration = Duration::from_millis(10);

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    let options = &site.rig.options;
    let count = options.count(150);
    let upload = async || site.api.upload_and_wait(content::unique(MEDIUM)).await.map(drop);
    Latencies::default().take(site, 20, PAUSE, upload).await?;

    let (mut ours, mut bare) = (Latencies::default(), Latencies::default());
    for _ in 0..options.rounds {
        site.rest().await;
        let session = &mut site.rig.clamd.sessions(1).await?[0];
        bare.take(site, count, PAUSE, async || scan(session, &content::unique(MEDIUM)).await).await?;
        ours.take(site, count, PAUSE, upload).await?;
    }
    for (name, figure, most) in [("median", ours.median(), 1.5), ("p99", ours.percentile(99), 3.0)] {
        let row = Row::new(format!("One 200 KB upload with `wait`, {name}"), figure);
        report.add(row.beside("one bare scan, median", bare.median()).target(Target::AtMost(most)));
    }
    Ok(())
}
