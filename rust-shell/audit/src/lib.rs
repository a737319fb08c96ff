//! The offline auditor. It has a pin, the anchor store and an export, and asks no database anything.

mod anchors;
pub mod command;
pub mod output;
mod pin;
mod report;
mod shards;
mod tenant;
mod trees;

use std::collections::BTreeSet;
use std::io::{BufRead, Lines};
use std::time::Duration;

use anyhow::{Result, ensure};
use chrono::{TimeDelta, Utc};
use indicatif::ProgressBar;
use lazaretto_anchors::{AnchorStore, Keyring, Misconfigured};
use lazaretto_proof::erasure::Stubs;
use lazaretto_proof::export::{self, Cause, End, Event, Gap, Header};
use lazaretto_proof::format::{self, UniqueKeys};
use uuid::Uuid;

pub use self::pin::Pin;
pub use self::report::{FileEvent, Report, Subject};
use self::shards::Shards;
use self::trees::Replay;

/// A snapshot may take a moment to begin after its date was read.
const CLOCK_SLACK: TimeDelta = TimeDelta::seconds(60);

pub struct Request<'a> {
    pub store: &'a AnchorStore,
    pub pin: &'a Pin,
    /// How long an event may wait for its anchor.
    pub max_lag: Duration,
    /// The SHA-256 of a file whose events are wanted.
    pub file: Option<String>,
    /// Advances with each anchor that is read.
    pub progress: ProgressBar,
}

struct Audit<'a> {
    store: &'a AnchorStore,
    pin: &'a Pin,
    file: Option<String>,
    progress: ProgressBar,
    header: Header,
    shards: Shards,
    stubs: Stubs,
    replay: Replay,
    dated_ahead: u64,
    report: Report,
}

pub async fn audit(
    Request { store, pin, max_lag, file, progress }: Request<'_>,
    export: impl BufRead,
) -> Result<Report> {
    let mut lines = export.lines();
    let header = read_header(&mut lines, pin)?;
    let report = Report {
        family: pin.family.clone(),
        instance: pin.instance,
        exported_at: header.exported_at,
        file: file.is_some().then(Vec::new),
        relies_on: vec!["The pin, and that the store has lost no anchor newer than those in the pin."],
        ..Report::default()
    };
    let (shards, stubs, replay) = Default::default();
    let mut audit = Audit { store, pin, file, progress, header, shards, stubs, replay, dated_ahead: 0, report };

    let keyring = Keyring::load(store, &pin.first_key).await?;
    let seen = audit.check_anchors(&keyring).await?;
    let others = audit.check_instances(&keyring).await?;
    audit.progress.finish_and_clear();
    audit.check_events(lines, others)?;
    audit.shards.finish(max_lag, &mut audit.report);
    // After a finding, the leaves would be incomplete.
    let is_whole = audit.shards.are_whole();
    let trees =
        if is_whole { std::mem::take(&mut audit.replay).run(pin, &audit.shards, &mut audit.report)? } else { None };
    audit.relay_incidents();
    audit.prove_file();

    let mut report = audit.report;
    report.passed = report.findings.is_empty();
    report.pin = report.passed.then(|| Pin { seen, trees, ..pin.clone() });
    Ok(report)
}

fn read_header(lines: &mut Lines<impl BufRead>, pin: &Pin) -> Result<Header> {
    let line = lines.next().map(|line| readable(line, 1)).transpose()?.unwrap_or_default();
    let header = serde_json::from_str::<Header>(line.trim_start_matches('\u{feff}')).ok();
    let header = header.filter(|header| export::FORMATS.contains(&header.format.as_str()));
    let header = header.ok_or_else(|| Misconfigured("that is not the output of `lazaretto chain export`".into()))?;
    let mismatch = format!("the export is of the family {}, and the pin of {}", header.family, pin.family);
    ensure!(header.family == pin.family, Misconfigured(mismatch));
    Ok(header)
}

fn readable(line: std::io::Result<String>, number: u64) -> Result<String, Misconfigured> {
    line.map_err(|error| {
        Misconfigured(format!("cannot read line {number} of the export, which must be UTF-8: {error}"))
    })
}

impl Audit<'_> {
    fn check_events(&mut self, lines: Lines<impl BufRead>, mut others: BTreeSet<Uuid>) -> Result<()> {
        for purged in self.header.purged.iter().filter(|purged| purged.instance == self.pin.instance) {
            self.shards.skip(&purged.boundary, &mut self.report);
        }
        let (mut count, mut end, mut unreadable) = (0, None, Vec::new());
        for (line, number) in lines.zip(2u64..) {
            let line = readable(line, number)?;
            // With a repeated key, other readers of the line might see another value than the one that is hashed.
            let event = serde_json::from_str::<Event>(&line);
            match event.and_then(|event| serde_json::from_str::<UniqueKeys>(event.payload.get()).map(|_| event)) {
                Ok(event) if event.instance == self.pin.instance => self.check_event(event)?,
                Ok(Event { instance, .. }) if others.insert(instance) => {
                    self.report.find("foreign_rows", format!("line {number} is of the unknown instance {instance}"));
                }
                Ok(event) => self.note_for_file(event),
                Err(_) if line.trim().is_empty() => continue,
                Err(_) => match (serde_json::from_str::<Gap>(&line), serde_json::from_str::<End>(&line)) {
                    (Ok(gap), _) => self.check_gap(&gap, &others)?,
                    (_, Ok(found)) => {
                        end = Some(found.events);
                        continue;
                    }
                    _ => unreadable.extend((unreadable.len() < 10).then_some(number)),
                },
            }
            count += 1;
        }
        ensure!(end.is_some(), Misconfigured("the export is cut short: its last line is missing. Export again".into()));
        if self.dated_ahead > 0 {
            let note =
                format!("The database's clock once ran ahead. Events that it dated too late: {}.", self.dated_ahead);
            self.report.notes.push(note);
        }
        if !unreadable.is_empty() {
            self.report.find("undecodable_row", format!("the lines {unreadable:?} are not events"));
        }
        if end != Some(count) {
            self.report.find("altered_export", format!("it has {count} events, and was written with another number"));
        }
        Ok(())
    }

    fn check_gap(&mut self, gap: &Gap, others: &BTreeSet<Uuid>) -> Result<()> {
        let (place, rules) = ((gap.epoch, gap.shard), &self.header.rules);
        if gap.instance != self.pin.instance {
            if !others.contains(&gap.instance) {
                self.report.find("foreign_rows", format!("a gap is of the unknown instance {}", gap.instance));
            }
            return Ok(());
        }
        if gap.gone == Cause::Erased {
            self.shards.check(rules, &self.stubs, place, gap.stub(&rules.source), &mut self.report);
            self.report.events_erased += 1;
        } else if !(1..=self.shards.purged(place)).contains(&gap.seq) {
            if self.shards.are_whole() {
                self.report.find("altered_export", format!("it has a leaf for seq {}, which is not purged", gap.seq));
            }
            return Ok(());
        }
        Ok(self.replay.add(place, gap.seq, &gap.tenant, &gap.event_hash)?)
    }

    fn check_event(&mut self, event: Event) -> Result<()> {
        let (place, row) = ((event.epoch, event.shard), event.row());
        self.replay.add(place, row.seq, row.tree(&self.pin.family), row.event_hash)?;
        // A stub has a line of its own kind, so none is allowed here.
        self.shards.check(&self.header.rules, &Stubs::default(), place, row, &mut self.report);
        if event.received_at - self.header.exported_at > CLOCK_SLACK {
            // An event that is known to have existed before its own date got that date from a clock that ran ahead.
            let signed = self.shards.existed_by(event.epoch, event.shard, event.seq);
            if signed.is_some_and(|signed| signed < event.received_at) || Utc::now() < event.received_at {
                self.dated_ahead += 1;
            } else {
                self.report.find("altered_export", format!("it is dated before its event of {}", event.received_at));
            }
        }
        self.note_for_file(event);
        Ok(())
    }

    fn note_for_file(&mut self, event: Event) {
        if let (Some(sha256), Some(found)) = (&self.file, &mut self.report.file)
            && event.payload.get().contains(sha256)
            && let Ok(payload) = format::parse(event.payload.get())
            && payload["data"]["sha256"] == *sha256
        {
            let Event { instance, received_at, tenant, epoch, shard, seq, .. } = event;
            found.push(FileEvent { instance, received_at, tenant, epoch, shard, seq, proven: false, payload });
        }
    }

    fn relay_incidents(&mut self) {
        for incident in &self.header.incidents {
            let what = format!("incident {} ({}) of {}", incident.incident_id, incident.kind, incident.detected_at);
            self.report.notes.push(match incident.resolved_by.as_ref().zip(incident.resolution_reason.as_ref()) {
                Some((person, reason)) => format!("The database says that {person} closed {what}: {reason}"),
                None => format!("The database says that {what} is open."),
            });
        }
    }

    fn prove_file(&mut self) {
        let (Some(sha256), Some(events)) = (&self.file, &mut self.report.file) else { return };
        for event in events.iter_mut().filter(|event| event.instance == self.pin.instance) {
            event.proven = self.shards.proves(event.epoch, event.shard, event.seq);
        }
        self.report.judge_file(sha256);
    }
}
