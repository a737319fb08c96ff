//! The rows of a run, as Markdown.

use std::cell::RefCell;
use std::fmt::{self, Display, Formatter};

use crate::rig::Cpu;

#[derive(Clone, Copy)]
pub enum Unit {
    PerSecond(&'static str),
    Seconds,
    Percent,
    Mebibytes,
    Bytes,
}

#[derive(Clone, Copy)]
pub struct Figure {
    pub value: f64,
    pub unit: Unit,
    /// For each item.
    pub cpu: Option<Cpu>,
}

/// On the ratio, or on our figure where there is no baseline.
#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

pub struct Row {
    work: String,
    ours: Figure,
    baseline: Option<(String, Figure)>,
    target: Option<Target>,
}

#[derive(Default)]
pub struct Report(RefCell<Vec<Row>>);

impl Figure {
    pub fn plain(value: f64, unit: Unit) -> Self {
        Self { value, unit, cpu: None }
    }
}

impl Row {
    pub fn new(work: impl Into<String>, ours: Figure) -> Self {
        Self { work: work.into(), ours, baseline: None, target: None }
    }

    pub fn beside(self, name: impl Into<String>, baseline: Figure) -> Self {
        Self { baseline: Some((name.into(), baseline)), ..self }
    }

    pub fn target(self, target: Target) -> Self {
        Self { target: Some(target), ..self }
    }

    fn figures(&self) -> String {
        let ratio = self.baseline.as_ref().map(|(_, baseline)| self.ours.value / baseline.value);
        let baseline = self.baseline.as_ref().map(|(name, figure)| format!("{figure}: {name}"));
        let judged = ratio.unwrap_or(self.ours.value);
        let verdict = |met| if met { "met" } else { "**missed**" };
        let target = self.target.map(|target| match target {
            Target::AtLeast(least) => format!("≥ {least}, {}", verdict(judged >= least)),
            Target::AtMost(most) => format!("≤ {most}, {}", verdict(judged <= most)),
        });
        let [baseline, ratio, target] =
            [baseline, ratio.map(|ratio| format!("{ratio:.2}")), target].map(Option::unwrap_or_default);
        format!("| {} | {} | {baseline} | {ratio} | {target} |\n", self.work, self.ours)
    }

    fn cpu(&self) -> String {
        let line = |name: &str, figure: &Figure| {
            let cells = figure.cpu?.0.map(|seconds| significant(seconds * 1e3));
            Some(format!("| {name} | {} |\n", cells.join(" | ")))
        };
        let baseline = self.baseline.as_ref().and_then(|(_, figure)| line("… its baseline", figure));
        line(&self.work, &self.ours).map(|ours| ours + &baseline.unwrap_or_default()).unwrap_or_default()
    }
}

impl Report {
    pub fn add(&self, row: Row) {
        eprint!("{}{}", row.figures(), row.cpu().replace(&row.work, "CPU ms (PostgreSQL, server, clamd, MinIO, load)"));
        self.0.borrow_mut().push(row);
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let rows = self.0.borrow();
        writeln!(out, "\n| Work | Ours | Baseline | Ratio | Target |\n| --- | --- | --- | --- | --- |")?;
        rows.iter().try_for_each(|row| out.write_str(&row.figures()))?;
        writeln!(out, "\n| CPU milliseconds an item | PostgreSQL | Server | clamd | MinIO | Load |")?;
        writeln!(out, "| --- | --- | --- | --- | --- | --- |")?;
        rows.iter().try_for_each(|row| out.write_str(&row.cpu()))
    }
}

impl Display for Figure {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self.unit {
            Unit::PerSecond(items) => write!(out, "{} {items}/s", significant(self.value)),
            Unit::Seconds if self.value < 1.0 => write!(out, "{} ms", significant(self.value * 1e3)),
            Unit::Seconds => write!(out, "{} s", significant(self.value)),
            Unit::Percent => write!(out, "{:.1}% of a core", self.value),
            Unit::Mebibytes => write!(out, "{:.0} MiB", self.value),
            Unit::Bytes => write!(out, "{:.0} bytes", self.value),
        }
    }
}

/// Three significant digits, or more for a large number, and at most four decimals.
fn significant(value: f64) -> String {
    let decimals = if value > 0.0 { (2.0 - value.log10().floor()).clamp(0.0, 4.0) } else { 0.0 };
    format!("{value:.*}", decimals as usize)
}
