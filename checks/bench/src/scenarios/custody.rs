//! Export, audit, archive and purge, each beside the bare statement or hash that it cannot do without.

use std::hint::black_box;

use anyhow::{Result, ensure};
use aws_lc_rs::digest::{SHA256, digest};
use serde_json::Value;

use super::events;
use crate::measure::Sample;
use crate::report::{Report, Row};
use crate::rig::Site;

const FEW: usize = 100;

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    let many = site.rig.options.count(200_000).max(2 * FEW);
    events::in_batches(site, FEW).await?;
    export_and_audit(site, FEW, report).await?;
    events::in_batches(site, many - FEW).await?;
    export_and_audit(site, many, report).await?;

    site.sql(
        "create table bare_live (like chain.events including all);
         create table bare_archive (like chain.events including all);
         insert into bare_live select * from chain.events where family = 'audit'",
    )
    .await?;
    let bare = "with moved as (delete from bare_live returning *) insert into bare_archive select * from moved";
    let bare = Sample::of(site, many, site.sql(bare)).await?.rate("events");
    let ours = retire(site, "--archive-after", "archived_through", many).await?.rate("events");
    report.add(Row::new("Archiving", ours).beside("one statement that moves the rows", bare));

    let bare = Sample::of(site, many, site.sql("delete from bare_archive")).await?.rate("events");
    let ours = retire(site, "--purge-after", "purged_through", many).await?.rate("events");
    report.add(Row::new("Purging, with its anchors and their verification", ours).beside("one DELETE", bare));
    Ok(())
}

async fn export_and_audit(site: &Site<'_>, count: usize, report: &Report) -> Result<()> {
    site.anchored().await?;
    let export = async |_| site.run(&["chain", "export", "--family", "audit", "-o", "export.ndjson"]).await.map(drop);
    let copy =
        async |_| site.psql(r"\copy (select * from chain.events where family = 'audit') to copy.tsv").await.map(drop);
    let [ours, bare] = Sample::in_turns(site, count, export, copy).await?.map(|sample| sample.rate("events"));
    report.add(Row::new(format!("`chain export` of {count} events"), ours).beside("COPY of the rows", bare));

    std::fs::write(site.folder.path().join("pin"), site.run(&["chain", "trust-root", "--family", "audit"]).await?)?;
    let audit = async |_| {
        let found: Value =
            serde_json::from_str(&site.run(&["audit", "export.ndjson", "--pin", "pin", "--json"]).await?)?;
        ensure!(found["events_proven"] == count, "the audit did not prove every event: {found}");
        Ok(())
    };
    let parse_and_hash = async |_| {
        for line in std::fs::read_to_string(site.folder.path().join("export.ndjson"))?.lines() {
            black_box((serde_json::from_str::<Value>(line)?, digest(&SHA256, line.as_bytes())));
        }
        Ok(())
    };
    let [ours, bare] = Sample::in_turns(site, count, audit, parse_and_hash).await?.map(|sample| sample.rate("events"));
    report.add(Row::new(format!("`audit` of {count} events"), ours).beside("parsing and hashing each line", bare));
    Ok(())
}

/// Makes every event due, and times the server from when it has noticed until it has done all `count`.
async fn retire(site: &Site<'_>, age: &str, column: &str, count: usize) -> Result<Sample> {
    site.rest().await;
    site.run(&["chain", "retention", "--family", "audit", age, "0 seconds"]).await?;
    let done = format!("(select sum({column})::bigint from chain.heads where family = 'audit')");
    site.until(&format!("{done} > 0")).await?;
    let left = count - site.count(&format!("select {done}")).await?;
    Sample::at_once(site, left.max(1), site.until(&format!("{done} = {count}"))).await
}
