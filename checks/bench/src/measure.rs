//! Wall time and CPU time of a piece of work, and the figures that come of them.

use std::ops::AddAssign;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::report::{Figure, Unit};
use crate::rig::{Cpu, Site};

#[derive(Default)]
pub struct Sample {
    items: usize,
    wall: Duration,
    cpu: Cpu,
}

impl Sample {
    /// Waits for earlier work's aftermath to end, and then times `work`, which does `items` things.
    pub async fn of(site: &Site<'_>, items: usize, work: impl Future<Output = Result<()>>) -> Result<Self> {
        site.rest().await;
        Self::at_once(site, items, work).await
    }

    pub async fn at_once(site: &Site<'_>, items: usize, work: impl Future<Output = Result<()>>) -> Result<Self> {
        let before = site.cpu();
        let started = Instant::now();
        work.await?;
        Ok(Self { items, wall: started.elapsed(), cpu: site.cpu().since(before) })
    }

    /// `unit` names the items, in the plural.
    pub fn rate(&self, unit: &'static str) -> Figure {
        self.figure(self.items as f64 / self.wall.as_secs_f64(), Unit::PerSecond(unit))
    }

    fn figure(&self, value: f64, unit: Unit) -> Figure {
        Figure { value, unit, cpu: Some(self.cpu.per(self.items)) }
    }
}

impl AddAssign for Sample {
    fn add_assign(&mut self, other: Self) {
        self.items += other.items;
        self.wall += other.wall;
        self.cpu += other.cpu;
    }
}

/// The times of calls that were made one after another.
#[derive(Default)]
pub struct Latencies {
    times: Vec<Duration>,
    whole: Sample,
}

impl Latencies {
    /// Adds `count` calls, with `pause` before each.
    pub async fn take(
        &mut self,
        site: &Site<'_>,
        count: usize,
        pause: Duration,
        mut call: impl AsyncFnMut() -> Result<()>,
    ) -> Result<()> {
        let calls = async {
            for _ in 0..count {
                tokio::time::sleep(pause).await;
                let started = Instant::now();
                call().await?;
                self.times.push(started.elapsed());
            }
            Ok(())
        };
        let sample = Sample::at_once(site, count, calls).await?;
        self.whole += sample;
        self.times.sort();
        Ok(())
    }

    pub fn median(&self) -> Figure {
        self.percentile(50)
    }

    pub fn percentile(&self, percent: usize) -> Figure {
        let time = self.times[(self.times.len() * percent).div_ceil(100) - 1];
        self.whole.figure(time.as_secs_f64(), Unit::Seconds)
    }
}
