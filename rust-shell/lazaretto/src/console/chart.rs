//! Lays out stacked bars in percent, so that the chart fits any width while its text keeps its size.

use chrono::NaiveDate;
use serde::Deserialize;

/// In the order of a day's counts.
pub const OUTCOMES: [&str; 4] = ["clean", "skipped", "error", "infected"];
/// One infected file among thousands must still show.
const THINNEST: f64 = 1.5;

#[derive(Deserialize)]
pub struct Day {
    pub day: NaiveDate,
    pub files: [u64; OUTCOMES.len()],
}

pub struct Chart {
    /// The count at the top of the scale. It is 0 without any file.
    pub top: u64,
    pub bars: Vec<Bar>,
}

pub struct Bar {
    pub day: NaiveDate,
    pub parts: Vec<Part>,
}

pub struct Part {
    pub outcome: &'static str,
    pub files: u64,
    pub y: f64,
    pub height: f64,
}

impl Chart {
    pub fn of(days: &[Day]) -> Self {
        let most: u64 = days.iter().map(|day| day.files.iter().sum()).max().unwrap_or(0);
        // Round, and even, because the scale also shows its half.
        let top = most.next_multiple_of(10u64.pow(most.max(1).ilog10()).max(2));
        let bar = |day: &Day| {
            let mut y = 100.0;
            let parts = OUTCOMES.into_iter().zip(day.files).filter(|(_, files)| *files > 0).map(|(outcome, files)| {
                let height = THINNEST.max(100.0 * files as f64 / top as f64);
                y -= height;
                Part { outcome, files, y, height }
            });
            Bar { day: day.day, parts: parts.collect() }
        };
        Self { top, bars: days.iter().map(bar).collect() }
    }
}
