//! Holds the exported chain, once the offline audit has passed it, against what the clients were told.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::Value;

use super::ledger::{File, Ledger};
use super::site::{FAMILIES, Site};
use super::within;
use crate::support::api::outcome;

pub async fn check(site: &Site, ledger: &Ledger, patience: Duration) {
    let rig = &site.rig;
    let anchored = "select not exists (select from chain.status where status <> 'healthy')
        and not exists (select from chain.staged)
        and not exists (select from chain.shard_status where anchored_through < head_seq)";
    if !within(patience, async || rig.get(anchored).await).await {
        let status = rig.sql("select json_agg((family, status, causes)::text) from chain.status").await;
        ledger.violation(format!("the chain is not healthy and anchored: {status}"));
    }
    let [files, audit] = [export(site, ledger, FAMILIES[0]).await, export(site, ledger, FAMILIES[1]).await];

    let mut times_chained = HashMap::<&str, usize>::new();
    audit.iter().for_each(|event| *times_chained.entry(event["event_id"].as_str().unwrap()).or_default() += 1);
    for id in ledger.events.borrow().iter() {
        match times_chained.remove(&*id.to_string()).unwrap_or(0) {
            1 => {}
            times => ledger.violation(format!("the event {id} is chained {times} times")),
        }
    }
    times_chained.keys().for_each(|id| ledger.violation(format!("the event {id} is chained, and was never sent")));

    let mut stories = HashMap::<&str, Vec<&Value>>::new();
    for event in &files {
        if let Some(id) = event["resource"].as_str().and_then(|resource| resource.strip_prefix("file/")) {
            stories.entry(id).or_default().push(&event["payload"]);
        }
    }
    for file in ledger.files.borrow().iter() {
        let story = stories.remove(&*file.id).unwrap_or_default();
        flaws(file, &story).into_iter().for_each(|flaw| ledger.violation(format!("{} {flaw}", file.id)));
    }
    // A tus upload whose creation went unanswered is begun again.
    stories.retain(|_, story| story.iter().any(|event| event["type"] != "file.upload_started"));
    stories.keys().for_each(|id| ledger.violation(format!("{id} is a file that no client knows")));

    let incidents = rig.sql("select json_agg(incident_evidence) from chain.incident_evidence").await;
    if !incidents.is_empty() {
        ledger.violation(format!("an incident was raised: {incidents}"));
    }
}

async fn export(site: &Site, ledger: &Ledger, family: &str) -> Vec<Value> {
    let verified = site.rig.run(&format!("chain verify --family {family} --loop full")).await;
    if verified.code != 0 {
        ledger.violation(format!("the verifier fails {family}: {}{}", verified.out, verified.err));
    }
    let report = site.rig.audit(family, &[]).await;
    let export = std::fs::read_to_string(site.rig.path(format!("{family}.ndjson"))).unwrap();
    let lines = export.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let events: Vec<_> = lines.filter(|line| line.get("event_id").is_some()).collect();
    if report["passed"] != true || report["events_proven"] != events.len() {
        ledger.violation(format!("the offline audit does not prove all {} of {family}: {report}", events.len()));
    }
    ledger.add(format!("proven by the offline audit: events of {family}"), events.len());
    events
}

fn flaws(file: &File, story: &[&Value]) -> Vec<String> {
    let revision = |event: &Value| event["data"]["revision"].as_i64().unwrap();
    let of_type = |kind: &'static str| story.iter().copied().filter(move |event| event["type"] == kind);
    let times_at = |kind, at| of_type(kind).filter(|event| revision(event) == at).count();
    let mut flaws = Vec::new();

    let mut once = vec![("file.uploaded", of_type("file.uploaded").count())];
    once.extend(file.deleted.get().then(|| ("file.deleted", of_type("file.deleted").count())));
    for &(kind, answered_at) in file.decisions.borrow().iter() {
        // A rejection outlasts a rescan, and repeating it changes nothing. So its event may be of an earlier revision.
        let reviews = ["file.accepted", "file.rejected"].into_iter().flat_map(of_type).map(revision);
        let standing = reviews.filter(|at| kind == "file.rejected" && *at <= answered_at).max();
        once.push((kind, times_at(kind, standing.unwrap_or(answered_at))));
    }
    once.extend(
        of_type("file.scan_completed").map(|scan| ("a verdict", times_at("file.scan_completed", revision(scan)))),
    );
    flaws.extend(once.iter().filter(|(_, times)| *times != 1).map(|(kind, times)| format!("has {kind} {times} times")));
    if of_type("file.downloaded").count() < file.downloads.get() {
        flaws.push("was downloaded more often than the chain says".into());
    }

    // A later rescan or deletion would hide these from the file's row.
    let ends = ["file.scan_completed", "file.upload_failed", "file.damaged"].into_iter().flat_map(of_type);
    let wrong = ends.map(|end| outcome(&end["data"])).filter(|outcome| outcome != file.content.kind.outcome());
    flaws.extend(wrong.map(|outcome| format!("once ended as {outcome}")));

    for download in of_type("file.downloaded") {
        let turns = ["file.scan_completed", "file.scan_overridden", "file.scan_requeued", "file.deleted"];
        let earlier = turns.into_iter().flat_map(of_type).filter(|turn| revision(turn) <= revision(download));
        let released = earlier.max_by_key(|turn| revision(turn)).is_some_and(|turn| {
            let scanned = turn["data"]["scan_status"] == "clean" && turn["data"]["scan"]["backend"] == "clamd";
            scanned || turn["type"] == "file.scan_overridden"
        });
        if !released {
            flaws.push(format!("was downloaded at revision {}, unscanned or held", revision(download)));
        }
    }
    flaws
}
