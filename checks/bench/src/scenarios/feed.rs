//! Reading a tenant's events from the feed, and having them posted as webhooks.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use crate::content::{self, SMALL};
use crate::load::{share, until};
use crate::measure::{Latencies, Sample};
use crate::report::{Report, Row};
use crate::rig::Site;

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    let count = site.rig.options.count(15_000);
    share(&mut [(); 32], count, async |_, _| site.api.upload("feed", content::unique(SMALL)).await).await?;
    site.until("not exists (select from chain.staged)").await?;

    let select = async |_| {
        let rows = "select event_id::text, payload from chain.events where event_type = 'file.uploaded'";
        let rows: Vec<(String, serde_json::Value)> = sqlx::query_as(rows).fetch_all(&site.db).await?;
        expect_all(rows.len(), count)
    };
    let print = async |_| expect_all(site.run(&["events", "--json"]).await?.lines().count(), count);
    for (work, [ours, bare]) in [
        (
            "The feed in pages of 100",
            Sample::in_turns(site, count, async |_| read(site, 100, count).await, select).await?,
        ),
        ("`events`, in pages of 1,000", Sample::in_turns(site, count, print, select).await?),
    ] {
        report.add(Row::new(work, ours.rate("events")).beside("one SELECT of the rows", bare.rate("events")));
    }

    let receiver = Receiver::start().await?;
    let deliver = async |_| {
        let expected = receiver.received() + count;
        site.run(&["webhooks", "add", &receiver.url, "--tenant", "default", "--after", "start"]).await?;
        until("every webhook has arrived", async || Ok(receiver.received() >= expected)).await?;
        site.sql("select quarantine.remove_webhook(id) from quarantine.webhook_list").await
    };
    let client = reqwest::Client::builder().no_proxy().build()?;
    let body = Bytes::from(site.api.get("/v1/events?limit=1").await?["items"][0].to_string());
    let post = async |_| {
        for _ in 0..count {
            client.post(&receiver.url).body(body.clone()).send().await?.error_for_status()?;
        }
        Ok(())
    };
    let [ours, bare] = Sample::in_turns(site, count, deliver, post).await?.map(|sample| sample.rate("events"));
    report.add(Row::new("Webhooks to one endpoint", ours).beside("bare POSTs, one at a time", bare));
    delays(site, &receiver, report).await
}

/// From the start of an upload until a reader who waits has heard of it.
async fn delays(site: &Site<'_>, receiver: &Receiver, report: &Report) -> Result<()> {
    // The pause is no multiple of any polling interval.
    let (count, pause) = (site.rig.options.count(11), Duration::from_millis(170));
    let (mut polled, mut posted) = (Latencies::default(), Latencies::default());
    let poll = async |_| {
        let next = format!("/v1/events?wait=30&after={}", cursor(&site.api.get("/v1/events?after=now").await?)?);
        let (page, ()) = tokio::try_join!(site.api.get(&next), site.api.upload("feed", content::unique(SMALL)))?;
        expect_all(page["items"].as_array().map_or(0, Vec::len), 1)
    };
    polled.take(site, |done| done < count, pause, poll).await?;
    site.run(&["webhooks", "add", &receiver.url, "--tenant", "default"]).await?;
    let hear = async |_| {
        let before = receiver.received();
        site.api.upload("feed", content::unique(SMALL)).await?;
        until("a webhook has arrived", async || Ok(receiver.received() > before)).await
    };
    posted.take(site, |done| done < count, pause, hear).await?;
    report.add(Row::new("From an upload to a long poll's answer, median", polled.median()));
    report.add(Row::new("From an upload to its webhook, median", posted.median()));
    Ok(())
}

async fn read(site: &Site<'_>, limit: usize, count: usize) -> Result<()> {
    let (mut after, mut seen) = ("start".to_owned(), 0);
    loop {
        let page = site.api.get(&format!("/v1/events?limit={limit}&after={after}")).await?;
        seen += page["items"].as_array().map_or(0, Vec::len);
        if page["more"] == false {
            return expect_all(seen, count);
        }
        after = cursor(&page)?.to_owned();
    }
}

fn cursor(page: &serde_json::Value) -> Result<&str> {
    page["next"].as_str().context("a page has a cursor")
}

fn expect_all(seen: usize, count: usize) -> Result<()> {
    ensure!(seen == count, "{seen} events were read, of {count}");
    Ok(())
}

/// An endpoint on loopback that takes everything.
pub struct Receiver {
    pub url: String,
    received: Arc<AtomicUsize>,
    _server: JoinSet<std::io::Result<()>>,
}

impl Receiver {
    pub async fn start() -> Result<Self> {
        let (listener, received) = (TcpListener::bind("127.0.0.1:0").await?, Arc::new(AtomicUsize::new(0)));
        let (url, counter) = (format!("http://{}/", listener.local_addr()?), received.clone());
        let take = move |_body: Bytes| {
            counter.fetch_add(1, Ordering::Relaxed);
            std::future::ready(())
        };
        let mut server = JoinSet::new();
        server.spawn(axum::serve(listener, axum::Router::new().fallback(take)).into_future());
        Ok(Self { url, received, _server: server })
    }

    pub fn received(&self) -> usize {
        self.received.load(Ordering::Relaxed)
    }
}
