//! How long one upload with `wait` takes.

use std::cell::Cell;
use std::time::Duration;

use anyhow::Result;

use crate::content::{self, HUGE, MEDIUM, SMALL};
use crate::load::share;
use crate::measure::Latencies;
use crate::report::{Report, Row, Target};
use crate::rig::{Site, scan};

/// Lets the last upload's work end before the next begins.
const PAUSE: Duration = Duration::from_millis(10);
const HUGE_FILES: usize = 6;

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    let options = &site.rig.options;
    let count = options.count(150);
    let upload = async |_| site.api.upload_and_wait(content::unique(MEDIUM)).await.map(drop);
    Latencies::of(site, 20, upload).await?;

    let (mut ours, mut bare) = (Latencies::default(), Latencies::default());
    for _ in 0..options.rounds {
        site.rest().await;
        let session = &mut site.rig.clamd.sessions(1).await?[0];
        bare.take(site, |done| done < count, PAUSE, async |_| scan(session, &content::unique(MEDIUM)).await).await?;
        ours.take(site, |done| done < count, PAUSE, upload).await?;
    }
    for (name, figure, most) in [("median", ours.median(), 1.5), ("p99", ours.percentile(99), 3.0)] {
        let row = Row::new(format!("One 200 KB upload with `wait`, {name}"), figure);
        report.add(row.beside("one bare scan, median", bare.median()).target(Target::AtMost(most)));
    }
    Ok(())
}

/// More huge files than a scanner on two cores has slots, and small ones behind them.
pub async fn beside_huge_files(site: &Site<'_>, report: &Report) -> Result<()> {
    let upload = async |_| site.api.upload_and_wait(content::unique(SMALL)).await.map(drop);
    let (mut idle, mut busy) = (Latencies::default(), Latencies::default());
    site.rest().await;
    idle.take(site, |done| done < 50, PAUSE, upload).await?;

    let size = site.rig.options.count(HUGE).clamp(HUGE / 5, HUGE);
    share(&mut [(); HUGE_FILES], HUGE_FILES, async |_, _| site.api.upload("huge", content::unique(size)).await).await?;
    let scanned = Cell::new(false);
    let watch = async {
        site.until("bool_and(final) from quarantine.files where tenant = 'default' and folder = 'huge'").await?;
        scanned.set(true);
        Ok(())
    };
    tokio::try_join!(busy.take(site, |done| done == 0 || !scanned.get(), PAUSE, upload), watch)?;
    site.drained().await?;
    site.expect_clean_and_chained("huge", HUGE_FILES).await?;
    for (name, percent) in [("median", 50), ("slowest", 100)] {
        let work = format!("4 KiB with `wait` while {HUGE_FILES} files of {} MB are scanned, {name}", size / 1_000_000);
        report.add(Row::new(work, busy.percentile(percent)).beside("on an idle server, median", idle.median()));
    }
    Ok(())
}
