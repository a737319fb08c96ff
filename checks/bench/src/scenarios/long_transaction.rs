//! A steady flow of uploads while an open transaction keeps vacuum from clearing the queues, and after it.

use std::cell::RefCell;
use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, sleep_until};

use crate::content::{self, SMALL};
use crate::load::share;
use crate::measure::{Sample, percentile};
use crate::report::{Figure, Report, Row, Target, Unit};
use crate::rig::Site;

const FILES_A_SECOND: f64 = 100.0;
const MINUTES_OPEN: usize = 10;

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    let before = minute(site, report, "The minute before a long transaction").await?;
    let mut open = site.db.begin_with("begin isolation level repeatable read").await?;
    sqlx::query("select pg_current_xact_id()").execute(&mut *open).await?;
    for number in 1..=MINUTES_OPEN {
        minute(site, report, &format!("Minute {number} of it")).await?;
    }
    open.rollback().await?;
    minute(site, report, "Minute 1 after it").await?;
    let after = minute(site, report, "Minute 2 after it").await?;
    report.add(Row::new("Its median wait", after).beside("the minute before", before).target(Target::AtMost(1.5)));
    Ok(())
}

/// Uploads keep to their schedule whatever the answers take, and are timed from it. The minute ends when all is
/// chained. Returns the median wait.
async fn minute(site: &Site<'_>, report: &Report, name: &str) -> Result<Figure> {
    let (count, started) = (site.rig.options.count(60 * FILES_A_SECOND as usize), Instant::now());
    let waits = RefCell::new(Vec::new());
    let upload = async |_: &mut (), number: usize| {
        let due = started + Duration::from_secs_f64(number as f64 / FILES_A_SECOND);
        sleep_until(due).await;
        site.api.upload_and_wait(content::unique(SMALL)).await?;
        waits.borrow_mut().push(due.elapsed());
        Ok(())
    };
    let work = async {
        share(&mut [(); 64], count, upload).await?;
        site.drained().await
    };
    let rate = Sample::at_once(site, count, work).await?.rate("files");
    let mut waits = waits.into_inner();
    waits.sort();
    let [median, p99] = [50, 99].map(|percent| Figure::plain(percentile(&waits, percent), Unit::Seconds));
    let offered = Figure::plain(FILES_A_SECOND, Unit::PerSecond("files"));
    let row = Row::new(format!("{name}: verdicts in {median}, p99 {p99}"), rate);
    report.add(row.beside("offered", offered).target(Target::AtLeast(0.95)));
    Ok(median)
}
