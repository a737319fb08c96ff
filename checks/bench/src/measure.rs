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

    /// Ours and then the baseline, after they have taken turns. Each is told the round.
    pub async fn in_turns(
        site: &Site<'_>,
        items: usize,
        ours: impl AsyncFn(u32) -> Result<()>,
        baseline: impl AsyncFn(u32) -> Result<()>,
    ) -> Result<[Self; 2]> {
        let mut totals = [Self::default(), Self::default()];
        for round in 0..site.rig.options.rounds {
            totals[1] += Self::of(site, items, baseline(round)).await?;
            totals[0] += Self::of(site, items, ours(round)).await?;
        }
        Ok(totals)
    }

    /// How much of one core was used by PostgreSQL, and by the server with the emitter.
    pub fn cpu_shares(&self) -> [Figure; 2] {
        [0, 1].map(|column| Figure::plain(100.0 * self.cpu.0[column] / self.wall.as_secs_f64(), Unit::Percent))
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
    /// Adds calls for as long as `more` says, with `pause` before each. Both are told the number of the call.
    pub async fn take(
        &mut self,
        site: &Site<'_>,
        more: impl Fn(usize) -> bool,
        pause: Duration,
        mut call: impl AsyncFnMut(usize) -> Result<()>,
    ) -> Result<()> {
        let earlier = self.times.len();
        let calls = async {
            while more(self.times.len() - earlier) {
                if !pause.is_zero() {
                    tokio::time::sleep(pause).await;
                }
                let started = Instant::now();
                call(self.times.len()).await?;
                self.times.push(started.elapsed());
            }
            Ok(())
        };
        self.whole += Sample::at_once(site, 0, calls).await?;
        self.whole.items = self.times.len();
        self.times.sort();
        Ok(())
    }

    /// `count` calls without a pause.
    pub async fn of(site: &Site<'_>, count: usize, call: impl AsyncFnMut(usize) -> Result<()>) -> Result<Self> {
        let mut latencies = Self::default();
        latencies.take(site, |done| done < count, Duration::ZERO, call).await?;
        Ok(latencies)
    }

    pub fn median(&self) -> Figure {
        self.percentile(50)
    }

    pub fn percentile(&self, percent: usize) -> Figure {
        self.whole.figure(percentile(&self.times, percent), Unit::Seconds)
    }
}

/// In seconds.
pub fn percentile(sorted: &[Duration], percent: usize) -> f64 {
    sorted[(sorted.len() * percent).div_ceil(100) - 1].as_secs_f64()
}
