//! The event feed, over HTTP and from the command line.

use std::cell::Cell;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::chain::rig::Rig;
use crate::support::api::{Api, Ask, id};

async fn page(api: &Api, query: &str) -> Value {
    api.get(&format!("/v1/events?{query}")).ask().await.json(200)
}

fn items(page: &Value) -> &[Value] {
    page["items"].as_array().unwrap()
}

fn next(page: &Value) -> &str {
    page["next"].as_str().unwrap()
}

/// Each transaction lingers for a while, so that events commit in another order than they were staged in.
async fn write_until(rig: &Rig, tenant: &str, done: &Cell<bool>) {
    let write = format!(
        "select quarantine._stage_event(
            '{tenant}', quarantine._service('test'), 'file.uploaded', 'file/' || gen_random_uuid(), '{{}}'
        )
        from generate_series(1, 20);
        select pg_sleep(random() / 20)"
    );
    while !done.get() {
        rig.sql(&write).await;
    }
}

#[tokio::test]
async fn a_consumer_that_stops_and_resumes_across_an_epoch_change_misses_nothing_and_sees_only_its_tenant() {
    let (rig, _workers) = Rig::running().await;
    let _second_drainer = rig.start("drainer");
    rig.trusting_tenant("other").await;
    let (mut cursor, mut seen, done) = ("start".to_owned(), Vec::new(), Cell::new(false));

    // It stops in the middle of every third page, and resumes from the last item that it handled.
    let mut consume = async |pages: usize| {
        for number in 0..pages {
            let page = page(&rig.api, &format!("after={cursor}&limit=37&wait=30")).await;
            let handled = if number % 3 == 0 { &items(&page)[..items(&page).len().div_ceil(2)] } else { items(&page) };
            seen.extend(handled.iter().map(|event| id(event).to_owned()));
            cursor =
                if number % 3 == 0 { handled.last().unwrap()["cursor"].as_str().unwrap() } else { next(&page) }.into();
        }
    };
    let story = async {
        consume(15).await;
        rig.sql("select chain.close_epoch('files', 3)").await;
        rig.until("select count(*) > 300 from chain.events where epoch = 2 and tenant = 'default'").await;
        consume(30).await;
        done.set(true);
    };
    let writers = ["default", "default", "other"].map(|tenant| write_until(&rig, tenant, &done));
    tokio::join!(story, futures::future::join_all(writers));

    rig.until("select not exists (select from chain.staged)").await;
    let rest = rig.cli(&["events", "--json", "--after", &cursor]).await.succeeds().out;
    seen.extend(rest.lines().map(|line| id(&serde_json::from_str(line).unwrap()).to_owned()));
    seen.sort();
    let written = "select array_agg(event_id::text order by event_id) from chain.events
        where tenant = 'default' and event_type = 'file.uploaded'";
    let written: Vec<String> = rig.get(written).await;
    assert!(seen == written, "{} events were written, and {} seen", written.len(), seen.len());
    let spread = "select count(distinct (epoch, shard, tenant)) from chain.events where event_type = 'file.uploaded'";
    assert_eq!(rig.sql(spread).await, "14", "both tenants wrote to all four shards, and then to all three");
}

#[tokio::test]
async fn a_long_poll_waits_for_its_own_tenant_and_a_cursor_is_checked() {
    let (rig, _workers) = Rig::running().await;
    let other = rig.api.with_key(&rig.trusting_tenant("other").await);
    let before = rig.api.upload("before").await;
    assert_eq!(items(&page(&rig.api, "wait=30").await)[0]["file_id"], before["id"]);

    let started = Instant::now();
    let (quiet, _) = tokio::join!(page(&rig.api, "after=now&wait=1"), other.upload("theirs"));
    assert!(items(&quiet).is_empty() && started.elapsed() >= Duration::from_secs(1), "{quiet}");

    let upload_soon = async {
        tokio::time::sleep(Duration::from_millis(300)).await;
        rig.api.upload("ours").await
    };
    let query = format!("after={}&wait=60", next(&quiet));
    let (woken, ours) = tokio::join!(page(&rig.api, &query), upload_soon);
    assert!(started.elapsed() < Duration::from_secs(30));
    assert_eq!(items(&woken).iter().map(|event| &event["file_id"]).collect::<Vec<_>>(), [&ours["id"]]);

    let print = async || rig.cli(&["events", "--cursor-file", "cursor"]).await.succeeds().out;
    assert_eq!(print().await.lines().filter(|line| line.contains("file.uploaded")).count(), 2);
    assert_eq!(print().await, "", "the second run begins where the first ended");

    let after_ours = format!("/v1/events?after={}", next(&woken));
    other.get(&after_ours).ask().await.refused(400, "invalid_cursor");
    rig.api.get("/v1/events?limit=1001").ask().await.refused(400, "invalid_parameter");
    rig.cli(&["events", "--after", "yesterday"]).await.fails(2, "invalid_cursor");
    rig.tamper("update chain.heads set seq = 0 where family = 'files'").await;
    let gone = rig.api.get(&after_ours).ask().await;
    gone.refused(410, "cursor_gone");
    assert_eq!(gone.json(410)["cause"], "lost");
}
