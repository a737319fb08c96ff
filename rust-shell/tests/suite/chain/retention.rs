//! Closed epochs, the archive and a purge stay as provable as live rows.

use super::outsider::{kinds, passes_noting};
use super::rig::{Rig, Workers};
use crate::support::Backend;

crate::on_both_stores!(an_anchored_purge_passes_and_an_unanchored_one_does_not);

/// One shard of ten events, all in the archive.
async fn archived(backend: Backend) -> (Rig, Workers) {
    let mut rig = Rig::anchored_in(backend).await;
    rig.set("SIGN_PURGES", true);
    rig.sql("update chain.families set shard_count = 1").await;
    let workers = rig.workers().await;
    rig.log_and_settle(10).await;
    rig.pin("audit").await;
    rig.run("chain retention --archive-after 0").await.succeeds();
    let _archiver = rig.start("archiver");
    rig.until("select count(confirmed_at) = 1 from chain.anchors where kind = 'archive_watermark'").await;
    assert_eq!(rig.sql("select count(*) from chain.archived_events").await, "10");
    (rig, workers)
}

#[tokio::test]
async fn an_altered_archived_row_is_found_and_no_purge_takes_the_evidence() {
    let (rig, _workers) = archived(Backend::Folder).await;
    rig.tamper("update chain.archived_events set submitter = 'sam' where seq = 4").await;
    assert_eq!(kinds(&rig.audit("audit", &[]).await), "wrong_hash");

    rig.run("chain retention --purge-after 0").await.succeeds();
    let _archiver = rig.start("archiver");
    rig.until("select status = 'breached' from chain.status where family = 'audit'").await;
    assert_eq!(rig.open_kinds("audit").await, "wrong_hash");
    rig.run("chain verify --loop scrub").await.fails(1, "BREACHED");
    assert_eq!(rig.sql("select count(confirmed_at) from chain.anchors where kind = 'purge_boundary'").await, "0");
    assert_eq!(rig.sql("select count(*) from chain.archived_events").await, "10");
}

async fn an_anchored_purge_passes_and_an_unanchored_one_does_not(backend: Backend) {
    let (rig, _workers) = archived(backend).await;
    rig.run("chain retention --purge-after 0").await.succeeds();
    let archiver = rig.start("archiver");
    rig.until("select not exists (select from chain.archived_events)").await;
    drop(archiver);
    rig.run("chain verify").await.succeeds();

    rig.log_and_settle(5).await;
    rig.run("chain verify").await.succeeds();
    let report = rig.audit("audit", &["--new-pin", "audit.pin"]).await;
    passes_noting(&report, "The latest purge was signed");
    assert_eq!([&report["events_purged"], &report["events_proven"]], [10, 5]);
    let covering = "select chain._utc(min(issued_at)) from chain.anchors
        where family = 'audit' and manifest #> '{tips, 0, seq}' = '10'";
    let date = |text: &str| text.parse::<chrono::DateTime<chrono::Utc>>().unwrap();
    assert_eq!(date(report["purged_existed_by"].as_str().unwrap()), date(&rig.sql(covering).await));

    rig.tamper(
        "update chain.heads set purged_through = 12, archived_through = 12, purged_hash = event_hash from chain.events
        where heads.family = 'audit' and events.family = 'audit' and events.seq = 12;
        delete from chain.events where family = 'audit' and seq <= 12",
    )
    .await;
    assert_eq!(kinds(&rig.audit("audit", &[]).await), "missing_seq");
    rig.skip_to_next_heartbeat().await;
    rig.until("select status = 'breached' from chain.status where family = 'audit'").await;
    assert_eq!(rig.open_kinds("audit").await, "missing_seq");
}

#[tokio::test]
async fn a_closed_epoch_takes_no_more_rows() {
    let (rig, _workers) = Rig::running().await;
    rig.log_and_settle(10).await;
    rig.pin("audit").await;
    rig.run("chain close-epoch --shards 7").await.succeeds();
    rig.log_and_settle(10).await;
    assert_eq!(rig.audit("audit", &[]).await["events_proven"], 20);

    rig.tamper(
        r#"update chain.epochs set state = 'closed' where family = 'audit';
        update chain.epochs set state = 'active' where family = 'audit' and epoch = 1;
        select chain.append('audit', '{"type": "backdated", "actor": "sam", "resource": "invoice/1"}');
        update chain.epochs set state = 'closed' where family = 'audit';
        update chain.epochs set state = 'active' where family = 'audit' and epoch = 2"#,
    )
    .await;
    assert_eq!(kinds(&rig.audit("audit", &[]).await), "manifest_divergence");
    rig.run("chain verify").await.fails(1, "BREACHED");
    assert_eq!(rig.open_kinds("audit").await, "manifest_divergence");
}
