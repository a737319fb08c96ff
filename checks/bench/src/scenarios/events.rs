//! Logging events until they are chained, beside the usual design, and verifying them.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use sqlx::{Connection, PgConnection};

use crate::content;
use crate::load::{share, until};
use crate::measure::{Latencies, Sample};
use crate::report::{Report, Row, Target};
use crate::rig::Site;

const SQL_CLIENTS: usize = 8;
const BATCH_CLIENTS: usize = 4;
const BATCH: usize = 1000;

/// At its leanest: one round trip, no validation, and no index to search by.
const USUAL_DESIGN: &str = "
    create table usual_log (id bigserial primary key, at timestamptz, payload jsonb, previous_hash bytea, hash bytea);
    create function usual_append(p_payload jsonb) returns void language plpgsql security definer as $$
    declare
        v_previous bytea;
    begin
        perform pg_advisory_xact_lock(1);
        v_previous := coalesce((select hash from usual_log order by id desc limit 1), '');
        insert into usual_log (at, payload, previous_hash, hash)
        values (now(), p_payload, v_previous, sha256(v_previous || convert_to(now() || p_payload::text, 'UTF8')));
    end $$";

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    let options = &site.rig.options;
    let (usual_count, single_count) = (options.count(20_000), options.count(50_000));
    let batched_count = options.count(200) * BATCH;
    site.sql(USUAL_DESIGN).await?;
    let url = site.logger_url();
    let connecting = (0..SQL_CLIENTS).map(|_| PgConnection::connect(&url));
    let mut clients = futures::future::try_join_all(connecting).await?;

    let [mut usual, mut single, mut batched] = std::array::from_fn(|_| Sample::default());
    for _ in 0..options.rounds {
        let append = one_by_one(&mut clients, "select usual_append($1::text::jsonb)", usual_count);
        usual += Sample::of(site, usual_count, append).await?;
        let log = one_by_one(&mut clients, "select chain.log('audit', $1::text::jsonb)", single_count);
        single += until_chained(site, single_count, log).await?;
        batched += until_chained(site, batched_count, in_batches(site, batched_count)).await?;
    }
    let [usual, single, batched] = [usual, single, batched].map(|sample| sample.rate("events"));
    for (work, ours, target) in [
        ("`chain.log`, one a transaction, 8 clients, until chained", single, 2.0),
        ("Batches of 1,000 events over HTTP, until chained", batched, 6.0),
    ] {
        report.add(Row::new(work, ours).beside("a row under one advisory lock", usual).target(Target::AtLeast(target)));
    }

    let verified = Sample::of(site, chained(site).await?, verify(site)).await?.rate("events");
    report.add(Row::new("Full verification", verified).beside("our batches", batched).target(Target::AtLeast(4.0)));

    // A file is one batch, and this is the largest.
    let count = options.count(10).min(10) * BATCH;
    std::fs::write(site.folder.path().join("events.ndjson"), content::events(0..count))?;
    let from_file = async { site.run(&["chain", "log", "events.ndjson"]).await.map(drop) };
    let from_file = until_chained(site, count, from_file).await?.rate("events");
    report.add(Row::new("`chain log` of a file, until chained", from_file).beside("our batches", batched));

    let count = options.count(50) * BATCH;
    let log_batch = async |client: &mut PgConnection, batch: usize| {
        let events: Vec<String> = (batch * BATCH..(batch + 1) * BATCH).map(content::event).collect();
        let call = sqlx::query("select chain.log_batch('audit', $1::text::jsonb)");
        call.bind(format!("[{}]", events.join(","))).execute(client).await?;
        Ok(())
    };
    let from_sql = until_chained(site, count, share(&mut clients[..BATCH_CLIENTS], count / BATCH, log_batch)).await?;
    report.add(Row::new("`chain.log_batch`, until chained", from_sql.rate("events")).beside("our batches", batched));
    one_at_a_time(site, &mut clients[0], report).await?;
    varied(site, &mut clients, report).await?;
    beside_trees(site, report).await
}

/// Trees grow, and are checked, only when an anchor is due.
async fn beside_trees(site: &Site<'_>, report: &Report) -> Result<()> {
    let count = site.rig.options.count(200) * BATCH;
    let [mut with, mut without] = std::array::from_fn(|_| Sample::default());
    for _ in 0..site.rig.options.rounds {
        site.anchored().await?;
        with += until_chained(site, count, in_batches(site, count)).await?;
        site.anchored().await?;
        site.sql(r#"select chain.set_policy('{"anchor_interval": "1 hour"}')"#).await?;
        without += until_chained(site, count, in_batches(site, count)).await?;
    }
    let row = Row::new("Batches until chained, while the trees grow each second", with.rate("events"));
    report.add(row.beside("with no anchor due", without.rate("events")).target(Target::AtLeast(0.9)));
    Ok(())
}

/// The rows above have one small shape of event, which is the cheapest to make canonical.
async fn varied(site: &Site<'_>, clients: &mut [PgConnection], report: &Report) -> Result<()> {
    for (name, padding, batch, batches) in [("with ids and 50 shapes", 0, BATCH, 60), ("of 10 KB", 10_000, 50, 100)] {
        let count = site.rig.options.count(batches) * batch;
        let events: Vec<String> = (0..count).map(|number| content::varied_event(number, padding)).collect();
        let append = async |client: &mut PgConnection, number: usize| {
            sqlx::query("select usual_append($1::text::jsonb)").bind(&events[number]).execute(client).await?;
            Ok(())
        };
        let usual = Sample::of(site, count, share(clients, count, append)).await?.rate("events");
        let post = async |_: &mut (), number: usize| {
            site.api.post("/v1/chain/audit/events", events[number * batch..][..batch].join("\n")).await.map(drop)
        };
        let ours = until_chained(site, count, share(&mut [(); BATCH_CLIENTS], count / batch, post)).await?;
        let row = Row::new(format!("Batches of events {name} over HTTP, until chained"), ours.rate("events"));
        report.add(row.beside("a row under one advisory lock", usual));
    }
    Ok(())
}

/// Until the event is durable, with no other writer.
async fn one_at_a_time(site: &Site<'_>, client: &mut PgConnection, report: &Report) -> Result<()> {
    let count = site.rig.options.count(500);
    site.rest().await;
    let usual =
        Latencies::of(site, count, async |n| log(client, "select usual_append($1::text::jsonb)", n).await).await?;
    let append = async |number| log(client, "select chain.append('audit', $1::text::jsonb)", number).await;
    let appended = Latencies::of(site, count, append).await?;
    let post = async |number| site.api.post("/v1/chain/audit/events", content::event(number)).await.map(drop);
    let posted = Latencies::of(site, count, post).await?;
    for (work, ours) in [("One `chain.append`", appended), ("One event over HTTP", posted)] {
        report.add(Row::new(work, ours.median()).beside("a row under one advisory lock", usual.median()));
    }
    Ok(())
}

async fn one_by_one(clients: &mut [PgConnection], call: &'static str, count: usize) -> Result<()> {
    share(clients, count, async |client, number| log(client, call, number).await).await
}

async fn log(client: &mut PgConnection, call: &'static str, number: usize) -> Result<()> {
    sqlx::query(call).bind(content::event(number)).execute(client).await?;
    Ok(())
}

pub async fn in_batches(site: &Site<'_>, count: usize) -> Result<()> {
    let post = async |_: &mut (), batch: usize| {
        let events = content::events(batch * BATCH..count.min((batch + 1) * BATCH));
        site.api.post("/v1/chain/audit/events", events).await.map(drop)
    };
    share(&mut [(); BATCH_CLIENTS], count.div_ceil(BATCH), post).await
}

async fn until_chained(site: &Site<'_>, count: usize, log: impl Future<Output = Result<()>>) -> Result<Sample> {
    let expected = chained(site).await? + count;
    let work = async {
        log.await?;
        until("the events are chained", async || Ok(chained(site).await? >= expected)).await
    };
    let sample = Sample::of(site, count, work).await?;
    ensure!(chained(site).await? == expected, "more events were chained than were logged");
    Ok(sample)
}

async fn chained(site: &Site<'_>) -> Result<usize> {
    site.count("select sum(seq)::bigint from chain.heads where family = 'audit'").await
}

/// A full verification of the family `audit`, which must pass and cover every event.
pub async fn verify(site: &Site<'_>) -> Result<()> {
    let mut job: Value =
        serde_json::from_slice(&site.api.post("/v1/chain/verify", r#"{"family": "audit", "loop": "full"}"#).await?)?;
    let poll = job["poll_url"].as_str().context("a job has a poll_url")?.trim_start_matches(&site.api.url).to_owned();
    let has_ended = async || {
        job = site.api.get(&poll).await?;
        Ok(!job["ended_at"].is_null())
    };
    until("the verification ends", has_ended).await?;
    let covered = job["events_checked"].as_u64() >= Some(chained(site).await? as u64);
    ensure!(job["state"] == "ok" && covered, "the verification did not pass: {job}");
    Ok(())
}
