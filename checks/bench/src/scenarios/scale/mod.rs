//! The same calls on a large installation and on a small one.

pub mod queue;
mod seed;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use chrono::SecondsFormat;
use lazaretto_proof::format::sha256;
use reqwest::Method;

use self::seed::{EVENTS_A_RESOURCE, EVENTS_AN_ACTOR, FILES_A_FOLDER, Seeded};
use crate::measure::Latencies;
use crate::report::{Figure, Report, Row, Target, Unit};
use crate::rig::{Kind, Site};

const FEW: usize = 10_000;
const CALLS_A_ROUND: usize = 50;
/// A slow call is made less often.
const LONGEST_TURN: Duration = Duration::from_millis(700);
const TARGET: Target = Target::AtMost(1.5);

/// Makes the path of a request from what was seeded and a random number.
type Path = fn(Seeded, usize) -> String;

/// Each with something that a right answer contains. The answers are as long on one installation as on the other.
const API: [(&str, Path, &str); 16] = [
    ("list", |_, _| "/v1/files?scan_status=clean".into(), "letter-"),
    ("list a folder", |it, n| format!("/v1/files?folder=case-{}", n % it.files / FILES_A_FOLDER), "letter-"),
    ("list the skipped", |_, _| "/v1/files?scan_status=skipped".into(), "letter-"),
    ("list by digest", |it, n| format!("/v1/files?sha256={}", sha256(&(n % it.files).to_string())), "letter-"),
    ("list from a cursor", |it, n| format!("/v1/files?cursor={}", it.event_id(late(it, n))), "letter-"),
    ("list by metadata", |it, n| format!("/v1/files?meta.case={}", n % it.files / FILES_A_FOLDER), "letter-"),
    ("list by name", |it, n| format!("/v1/files?name=letter-{}.pdf", n % it.files), "letter-"),
    ("list by uploader", |it, n| format!("/v1/files?uploaded_by=user-{}", n % it.files / FILES_A_FOLDER), "letter-"),
    ("list by time, oldest first", |it, n| format!("/v1/files?order=oldest&until={}", late_time(it, n)), "letter-"),
    ("search by actor", |it, n| search(format!("actor=user-{}", n % it.events / EVENTS_AN_ACTOR)), "invoice/"),
    ("search by resource", |it, n| search(format!("resource=invoice/{}", n % it.events / EVENTS_A_RESOURCE)), "user-"),
    ("search by type and time", |it, n| search(format!("type=invoice.paid&until={}", late_time(it, n))), "user-"),
    ("search by time", |it, n| search(format!("until={}", late_time(it, n))), "user-"),
    ("status", |_, _| "/v1/chain/status".into(), "audit"),
    ("attest", |it, n| format!("/v1/chain/attest?family=audit&event_id={}", it.event_id(n % it.events)), "jws"),
    ("receipt", receipt, "lazaretto.receipt"),
];

const UNTARGETED: [(&str, Path, &str); 9] = [
    ("a history of 100 events", |it, _| format!("/v1/files/{}/history", it.file_with_history()), "file.downloaded"),
    ("a page of the feed", |_, _| "/v1/events?after=start".into(), "file.downloaded"),
    ("the console's overview", |_, _| "/console".into(), "audit"),
    ("the console's files", |_, _| "/console/files".into(), "letter-"),
    ("the console's search, a common name", |_, _| "/console/files?search=letter".into(), "letter-"),
    ("the console's search, a rare name", |_, _| "/console/files?search=letter-7.pdf".into(), "case-0"),
    ("the console's search, three rare letters", |_, _| "/console/files?search=-7.".into(), "case-0"),
    ("the console's events", |_, _| "/console/events?family=audit".into(), "invoice/"),
    ("the console's chain", |_, _| "/console/chain".into(), "audit"),
];

/// The small installation and then the large one.
struct Pair<'p> {
    sites: [(&'p Site<'p>, Seeded); 2],
    report: &'p Report,
}

pub async fn run(large: &mut Site<'_>, report: &Report) -> Result<()> {
    let (rig, started) = (large.rig, Instant::now());
    let mut small = Site::start(rig, Kind::NoScanner).await?;
    let few = Seeded::fill(&mut small, FEW, FEW).await?;
    super::events::verify(&small).await?;
    let many =
        Seeded::fill(large, rig.options.count(1_000_000).max(FEW), rig.options.count(10_000_000).max(FEW)).await?;
    eprintln!("Seeded {} files and {} events in {:.0?}", many.files, many.events, started.elapsed());
    large.rest().await;

    let pair = Pair { sites: [(&small, few), (large, many)], report };
    let first_visit =
        async |site: &Site<'_>| Latencies::of(site, 1, async |_| site.api.fetch("/console").await.map(drop)).await;
    pair.add("the console's overview, first visit", None, &[first_visit(&small).await?, first_visit(large).await?]);
    for (requests, target) in [(&API[..], Some(TARGET)), (&UNTARGETED[..], None)] {
        for (name, path, expected) in requests {
            let get = async |site: &Site<'_>, seeded| {
                let request = site.api.request(Method::GET, &path(seeded, rand::random::<u32>() as usize));
                expect(&site.api.send(request).await?.text().await?, expected)
            };
            pair.compare(name, target, get).await?;
        }
    }
    receipts(large, many, report).await?;
    let list = async |site: &Site<'_>, _| expect(&site.run(&["files", "list"]).await?, "letter-");
    pair.compare("`files list`", None, list).await?;
    let status = async |site: &Site<'_>, _| expect(&site.run(&["chain", "status"]).await?, "audit");
    pair.compare("`chain status`", None, status).await?;
    let views =
        "table chain.status; table quarantine.backlog; select * from quarantine.file_status order by id desc limit 9";
    pair.compare("psql on three views", None, async |site, _| expect(&site.psql(views).await?, "audit")).await?;

    let [claims, settles] = queue::claim_and_settle([&small, large]).await?;
    pair.add("claim", Some(TARGET), &claims);
    pair.add("settle", Some(TARGET), &settles);
    Ok(())
}

impl Pair<'_> {
    async fn compare(
        &self,
        name: &str,
        target: Option<Target>,
        call: impl AsyncFn(&Site<'_>, Seeded) -> Result<()>,
    ) -> Result<()> {
        let mut times: [Latencies; 2] = Default::default();
        for _ in 0..self.sites[0].0.rig.options.rounds {
            for ((site, seeded), times) in self.sites.iter().zip(&mut times) {
                call(site, *seeded).await?;
                let started = Instant::now();
                let more = |done| done == 0 || (done < CALLS_A_ROUND && started.elapsed() < LONGEST_TURN);
                times.take(site, more, Duration::ZERO, async |_| call(site, *seeded).await).await?;
            }
        }
        self.add(name, target, &times);
        Ok(())
    }

    fn add(&self, name: &str, target: Option<Target>, [small, large]: &[Latencies; 2]) {
        let row = Row::new(format!("At scale: {name}"), large.median()).beside("10,000 of each", small.median());
        self.report.add(target.into_iter().fold(row, Row::target));
    }
}

fn expect(answer: &str, expected: &str) -> Result<()> {
    ensure!(answer.contains(expected), "an answer lacks {expected:?}: {answer:.500}");
    Ok(())
}

fn receipt(seeded: Seeded, random: usize) -> String {
    format!("/v1/chain/receipt?family=audit&event_id={}", seeded.event_id(random % seeded.events))
}

/// The earliest events have the longest paths.
async fn receipts(site: &Site<'_>, seeded: Seeded, report: &Report) -> Result<()> {
    let mut largest = 0;
    let get = async |number| {
        let receipt = site.api.get(&receipt(seeded, number)).await?;
        largest = largest.max(receipt["events"][0]["path"].to_string().len() + receipt["tree"].to_string().len());
        Ok(())
    };
    let slowest = Latencies::of(site, 200, get).await?.percentile(99);
    report.add(Row::new("At scale: a receipt, 99th percentile", slowest).target(Target::AtMost(0.1)));
    let size = Figure::plain(largest as f64, Unit::Bytes);
    report.add(Row::new("At scale: the paths in a receipt", size).target(Target::AtMost(4096.0)));
    Ok(())
}

fn search(filter: String) -> String {
    format!("/v1/chain/audit/events?{filter}")
}

/// An event of the later half, so that a full page comes before it. Its id also serves as a cursor among files.
fn late(seeded: Seeded, random: usize) -> usize {
    seeded.events / 2 + random % (seeded.events / 2)
}

fn late_time(seeded: Seeded, random: usize) -> String {
    seeded.event_time(late(seeded, random)).to_rfc3339_opts(SecondsFormat::Secs, true)
}
