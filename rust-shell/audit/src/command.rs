//! The command behind `lazaretto audit` and `lazaretto-audit`, and its report for people.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use lazaretto_anchors::settings::missing;
use lazaretto_anchors::{AnchorStore, Misconfigured};
use lazaretto_proof::{receipt, tenant_export};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::report::Erasure;
use crate::tenant::Check;
use crate::{FileEvent, Pin, Report, Request, Subject, output};

/// Room for a few events of the largest size, however they are indented.
const LARGEST_RECEIPT: u64 = 64 << 20;

#[derive(clap::Args)]
pub struct Options {
    /// A receipt, or the output of `lazaretto chain export`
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

pub async fn run(options: Options, store: Option<AnchorStore>, json: bool) -> Result<ExitCode> {
    let pin = std::io::read_to_string(open(&options.pin)?)
        .map_err(|error| Misconfigured(format!("cannot read {}: {error}", options.pin.display())))?;
    let pin: Pin = serde_json::from_str(pin.trim_start_matches('\u{feff}'))
        .map_err(|error| Misconfigured(format!("{} is not a pin: {error}", options.pin.display())))?;
    let is_about_files = options.file.is_none() || pin.family == "files";
    ensure!(is_about_files, Misconfigured("--file needs the pin and an export of the family files".into()));
    let file = options.file.as_deref().map(digest).transpose()?;

    let export = open(&options.export)?;
    let mut export = BufReader::new(output::byte_progress(export.metadata()?.len()).wrap_read(export));
    let (subject, start) = recognise(&mut export)?;
    let (store, export) = (store.as_ref(), start.as_slice().chain(export));
    let report = match subject {
        Subject::Receipt => Check::new(store, &pin, file).receipt(&start).await?,
        Subject::TenantExport => Check::new(store, &pin, file).export(export).await?,
        Subject::FamilyExport => {
            let (store, progress) = (store.ok_or_else(|| missing("anchors"))?, ProgressBar::no_length());
            crate::audit(Request { store, pin: &pin, max_lag: options.max_lag, file, progress }, export).await?
        }
    };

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

/// Also returns what it has read, which is all of a receipt.
fn recognise(input: &mut impl BufRead) -> Result<(Subject, Vec<u8>)> {
    let mut start = Vec::new();
    input.take(LARGEST_RECEIPT).read_until(b'\n', &mut start)?;
    let first: Value =
        serde_json::from_str(String::from_utf8_lossy(&start).trim_start_matches('\u{feff}')).unwrap_or_default();
    if first["format"] == tenant_export::FORMAT {
        return Ok((Subject::TenantExport, start));
    } else if first.get("exported_at").is_some() && first["format"] != receipt::FORMAT {
        return Ok((Subject::FamilyExport, start));
    }
    // It may be indented. One that is damaged must fail, and not be taken for bad usage.
    input.take(LARGEST_RECEIPT).read_to_end(&mut start)?;
    let is_receipt =
        [receipt::FORMAT, r#""transitions""#].iter().any(|mark| String::from_utf8_lossy(&start).contains(mark));
    Ok((if is_receipt { Subject::Receipt } else { Subject::FamilyExport }, start))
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
    let subject = match report.subject {
        Subject::FamilyExport => format!("The family {family}"),
        Subject::TenantExport => format!("The tenant's export of the family {family}"),
        Subject::Receipt => "The receipt".to_owned(),
    };
    let mut lines = vec![
        format!("{subject} {} the audit{caveat}.", if report.passed { "PASSED" } else { "FAILED" }),
        format!("  instance  {instance}"),
    ];
    lines.extend(report.tenant.iter().map(|tenant| format!("  tenant    {tenant}")));
    let (gone, dated) = (format!("{events_purged} purged, {} erased", report.events_erased), report.exported_at);
    lines.extend(match report.subject {
        Subject::FamilyExport => vec![
            format!("  export    dated {dated}"),
            format!("  anchors   through {anchor_seq}{issued}"),
            format!("  events    {events_proven} proven, {events_unanchored} not yet anchored, {gone}"),
        ],
        _ if !report.passed => Vec::new(),
        Subject::TenantExport => {
            vec![format!("  anchor    {anchor_seq}{issued}"), format!("  events    {events_proven} proven, {gone}")]
        }
        Subject::Receipt => {
            vec![format!("  anchor    {anchor_seq}{issued}"), format!("  events    {events_proven} proven")]
        }
    });
    lines.extend(report.purged_existed_by.map(|time| format!("  purged    only events from before {time}")));
    let findings = report.findings.iter().map(|finding| format!("{}: {}", finding.kind, finding.detail)).collect();
    let history = report.file.iter().flatten().map(describe_event).collect();
    let events = report.events.iter().filter(|_| report.file.is_none()).map(describe_event).collect();
    let relies_on = report.relies_on.iter().filter(|_| report.passed).map(ToString::to_string).collect();
    for (title, items) in [
        ("Findings", findings),
        ("Notes", report.notes.clone()),
        ("Erasures", report.erasures.iter().map(describe_erasure).collect()),
        ("The file", history),
        ("The events", events),
        ("This relies on", relies_on),
    ] {
        if !Vec::<String>::is_empty(&items) {
            lines.extend([String::new(), format!("{title}:")]);
            lines.extend(items.iter().map(|item| format!("  {item}")));
        }
    }
    lines
}

fn describe_erasure(Erasure { tenant, events, requested_by, requested_at, signed_at, .. }: &Erasure) -> String {
    let [asked, signed] = [requested_at, signed_at].map(|time| time.format("%F %T UTC"));
    format!("{signed}  {tenant}  {events} events, as {requested_by} asked at {asked}")
}

fn describe_event(FileEvent { received_at, tenant, proven, payload, .. }: &FileEvent) -> String {
    let text = |value: &Value| value.as_str().unwrap_or("none").to_owned();
    let (actor, data, kind) =
        (text(&payload["actor"]), &payload["data"], text(payload.get("type").unwrap_or(&payload["action"])));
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
