//! Plays a worker by hand, so that `claim` and `settle` are timed without clamd.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::CALLS_A_ROUND;
use crate::content::{self, SMALL};
use crate::load::share;
use crate::measure::Latencies;
use crate::rig::Site;

const CLAMD: &str = "jsonb_build_object('engine', '1.4.6', 'definitions', '1', 'definitions_at', current_date)";

/// The times of claims on each site, and those of settles.
pub async fn claim_and_settle(sites: [&Site<'_>; 2]) -> Result<[[Latencies; 2]; 2]> {
    let [mut claims, mut settles]: [[Latencies; 2]; 2] = Default::default();
    for _ in 0..sites[0].rig.options.rounds {
        for (place, site) in sites.into_iter().enumerate() {
            round(site, &mut claims[place], &mut settles[place]).await?;
        }
    }
    Ok([claims, settles])
}

pub async fn report_by_hand(site: &Site<'_>) -> Result<()> {
    let fit = r#"'{"unpacker": [], "failed_probes": [], "probed_bytes": 2097152000}'"#;
    site.sql(&format!("select quarantine.report_scanner('by hand', {CLAMD} || {fit})")).await
}

async fn round(site: &Site<'_>, claims: &mut Latencies, settles: &mut Latencies) -> Result<()> {
    share(&mut [(); 8], CALLS_A_ROUND, async |_, _| site.api.upload("queue", content::unique(SMALL)).await).await?;
    report_by_hand(site).await?;
    let (mut db, more) = (site.db.acquire().await?, |done| done < CALLS_A_ROUND);

    let mut claimed = Vec::<Value>::new();
    let claim = async |_| {
        let claim = sqlx::query_scalar("select to_jsonb(claimed) from quarantine.claim('by hand', 1) as claimed");
        claimed.push(claim.fetch_one(&mut *db).await?);
        Ok(())
    };
    claims.take(site, more, Duration::ZERO, claim).await?;

    let facts = format!(
        "select claim || {CLAMD} || jsonb_build_object(
            'sha256', digest, 'block_digests', digest, 'media_type', 'application/octet-stream', 'answer', 'ok'
        )
        from unnest($1::jsonb[]) as claim, quarantine.files, encode(sha256, 'hex') as digest
        where id = (claim ->> 'file_id')::uuid"
    );
    let mut passes: Vec<Value> =
        sqlx::query_scalar(sqlx::AssertSqlSafe(facts)).bind(claimed).fetch_all(&mut *db).await?;
    let settle = async |_| {
        let settle = sqlx::query_scalar("select outcome from quarantine.settle($1)").bind(passes.pop());
        let outcome: String = settle.fetch_one(&mut *db).await?;
        ensure!(outcome == "clean", "a pass ended as {outcome}");
        Ok(())
    };
    settles.take(site, more, Duration::ZERO, settle).await
}
