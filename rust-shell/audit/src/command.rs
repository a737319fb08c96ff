//! The command behind `lazaretto audit` and `lazaretto-audit`, and its report for people.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use lazaretto_anchors::{AnchorStore, Misconfigured};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{FileEvent, Pin, Report, Request, output};

#[derive(clap::Args)]
pub struct Options {
    /// The output of `lazaretto chain export`
    export: PathBuf,
    /// The output of `lazaretto chain trust-root`, or of an earlier audit
    #[arg(long, value_name = "FILE")]
    pin: PathBuf,
    /// If the audit passes, write the pin that the next one resumes from. It may be the same file
    #[arg(long, value_name = "FILE")]
    new_pin: Option<PathBuf>,
    /// Also say when these exact bytes were scanned, with which definitions, and who released them
    #[arg(long)]
    file: Option<PathBuf>,
    /// How long an event may have waited for an anchor
    #[arg(long, default_value = "1h", value_parser = humantime::parse_duration, value_name = "AGE")]
    max_lag: Duration,
}

pub async fn run(options: Options, store: &AnchorStore, json: bool) -> Result<ExitCode> {
    let pin = std::io::read_to_string(open(&options.pin)?)
        .map_err(|error| Misconfigured(format!("cannot read {}: {error}", options.pin.display())))?;
    let pin: Pin = serde_json::from_str(pin.trim_start_matches('\u{feff}'))
        .map_err(|error| Misconfigured(format!("{} is not a pin: {error}", options.pin.display())))?;
    let is_about_files = options.file.is_none() || pin.family == "files";
    ensure!(is_about_files, Misconfigured("--file needs the pin and an export of the family files".into()));
    let file = options.file.as_deref().map(digest).transpose()?;

    let export = open(&options.export)?;
    let export = BufReader::new(output::byte_progress(export.metadata()?.len()).wrap_read(export));
    let request = Request { store, pin: &pin, max_lag: options.max_lag, file, progress: ProgressBar::no_length() };
    let report = crate::audit(request, export).await?;

    if let (Some(path), Some(pin)) = (&options.new_pin, &report.pin) {
        output::save_line(path, &serde_json::to_string_pretty(pin)?)?;
    }
    if json {
        output::json(&report)?
    } else {
        describe(&report).iter().try_for_each(|line| output::line(line))?
    }
    Ok(if report.passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn open(path: &Path) -> Result<File, Misconfigured> {
    File::open(path).map_err(|error| Misconfigured(format!("cannot read {}: {error}", path.display())))
}

fn digest(path: &Path) -> Result<String> {
    let (mut file, mut hasher) = (BufReader::with_capacity(1 << 20, open(path)?), Sha256::new());
    while let block @ [_, ..] = file.fill_buf()? {
        let length = block.len();
        hasher.update(block);
        file.consume(length);
    }
    Ok(hex::encode(hasher.finalize()))
}

fn describe(report: &Report) -> Vec<String> {
    let Report { family, instance, anchor_seq, events_proven, events_unanchored, events_purged, .. } = report;
    let issued = report.anchored_at.map(|time| format!(", signed at {time}")).unwrap_or_default();
    let caveat = match report.anchors_newer {
        0 => String::new(),
        count => format!(", only up to the export's date. Anchors newer than the export: {count}"),
    };
    let mut lines = vec![
        format!("The family {family} {} the audit{caveat}.", if report.passed { "PASSED" } else { "FAILED" }),
        format!("  instance  {instance}"),
        format!("  export    dated {}", report.exported_at),
        format!("  anchors   through {anchor_seq}{issued}"),
        format!("  events    {events_proven} proven, {events_unanchored} not yet anchored, {events_purged} purged"),
    ];
    lines.extend(report.purged_existed_by.map(|time| format!("  purged    only events from before {time}")));
    let findings = report.findings.iter().map(|finding| format!("{}: {}", finding.kind, finding.detail)).collect();
    let history = report.file.iter().flatten().map(describe_event).collect();
    for (title, items) in [("Findings", findings), ("Notes", report.notes.clone()), ("The file", history)] {
        if !Vec::<String>::is_empty(&items) {
            lines.extend([String::new(), format!("{title}:")]);
            lines.extend(items.iter().map(|item| format!("  {item}")));
        }
    }
    lines
}

fn describe_event(FileEvent { received_at, tenant, proven, payload, .. }: &FileEvent) -> String {
    let text = |value: &Value| value.as_str().unwrap_or("none").to_owned();
    let (actor, data, kind) = (text(&payload["actor"]), &payload["data"], text(&payload["type"]));
    let what = match kind.as_str() {
        "file.scan_completed" if data["reason"] == "scanning_off" => "PASSED UNSCANNED, with scanning off".to_owned(),
        "file.scan_completed" => format!(
            "scanned as {}{} by engine {}, with {}definitions {} of {}",
            text(&data["scan_status"]),
            data["reason"].as_str().map(|reason| format!(" ({reason})")).unwrap_or_default(),
            text(&data["scan"]["engine"]),
            if data["scan"]["test_signatures"] == true { "TEST " } else { "" },
            text(&data["scan"]["definitions"]),
            text(&data["scan"]["definitions_at"]),
        ),
        "file.scan_overridden" => format!("released without a full scan by {actor}"),
        other => format!("{} by {actor}", other.trim_start_matches("file.").replace('_', " ")),
    };
    let warning = if *proven { "" } else { " (NOT PROVEN)" };
    format!("{}  {tenant}  {}  {what}{warning}", received_at.format("%F %T UTC"), text(&payload["resource"]))
}
