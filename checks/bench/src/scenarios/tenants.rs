//! What one tenant's work costs another, and what many tenants cost a claim.

use std::cell::Cell;
use std::io::{Cursor, Write};
use std::time::Duration;

use anyhow::{Result, ensure};
use bytes::Bytes;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::scale::queue::report_by_hand;
use crate::content::{self, MEDIUM, SMALL};
use crate::load::share;
use crate::measure::Latencies;
use crate::report::{Figure, Report, Row, Target, Unit};
use crate::rig::{Api, Kind, Site};

const PAUSE: Duration = Duration::from_millis(50);
const QUEUED: usize = 10_000;

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    let flood = site.rig.options.count(5000).max(500);
    behind(site, report, "flood", &format!("{flood} files of 200 KB"), flood, || content::unique(MEDIUM)).await?;
    let archive = slow_archive()?;
    behind(site, report, "archives", "24 slow archives", 24, || archive.clone()).await?;
    claims(site, report).await
}

async fn key_of_new_tenant(site: &Site<'_>, tenant: &str) -> Result<Api> {
    site.sql(&format!("select quarantine.create_tenant('{tenant}')")).await?;
    let key = sqlx::query_scalar("select secret from quarantine.create_key($1, 'bench', '{upload, read}')");
    Api::new(site.api.url.clone(), key.bind(tenant).fetch_one(&site.db).await?)
}

async fn behind(
    site: &Site<'_>,
    report: &Report,
    tenant: &str,
    name: &str,
    count: usize,
    file: impl Fn() -> Bytes,
) -> Result<()> {
    let other = key_of_new_tenant(site, tenant).await?;
    share(&mut [(); 24], count, async |_, _| other.upload(tenant, file()).await).await?;
    let (mut ours, waiting) = (Latencies::default(), Cell::new(true));
    let watch = async {
        site.until("count(*) < 4 from quarantine.files where due_at is not null").await?;
        waiting.set(false);
        anyhow::Ok(())
    };
    let upload = async |_| site.api.upload_and_wait(content::unique(SMALL)).await.map(drop);
    tokio::try_join!(ours.take(site, |done| done == 0 || waiting.get(), PAUSE, upload), watch)?;
    site.drained().await?;

    let scan = sqlx::query_scalar("select seconds / scans from quarantine._scan_time($1)").bind(tenant);
    let scan = Figure::plain(scan.fetch_one(&site.db).await?, Unit::Seconds);
    for (which, percent) in [("median", 50), ("p95", 95)] {
        let row =
            Row::new(format!("4 KiB with `wait` behind another tenant's {name}, {which}"), ours.percentile(percent));
        report.add(row.beside("one of those scans", scan).target(Target::AtMost(1.0)));
    }
    Ok(())
}

/// Small to send, and 20 MB to scan.
fn slow_archive() -> Result<Bytes> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("data.bin", SimpleFileOptions::default())?;
    zip.write_all(&content::unique(16_000).repeat(1250))?;
    Ok(zip.finish()?.into_inner().into())
}

async fn claims(site: &Site<'_>, report: &Report) -> Result<()> {
    let sites = [Site::start(site.rig, Kind::NoScanner).await?, Site::start(site.rig, Kind::NoScanner).await?];
    for (site, tenants) in sites.iter().zip([1, 1000]) {
        site.sql(&format!(
            "select quarantine.create_tenant('t' || n) from generate_series(1, {tenants} - 1) as n;
             insert into quarantine.scan_times (tenant, seconds, scans)
             select name, random(), 100 from quarantine.tenants;
             insert into quarantine.files (id, tenant, name, uploaded_by, submitter, object_key, size_bytes, sha256)
             select gen_random_uuid(), name, 'a', 'a', 'a', 'files/' || gen_random_uuid(), 1, sha256('')
             from quarantine.tenants, generate_series(1, {QUEUED} / {tenants});
             analyze"
        ))
        .await?;
    }
    for (name, slots, ahead) in [("one file", 1, 0), ("32 files", 4, 28)] {
        let mut times: [Latencies; 2] = Default::default();
        for _ in 0..site.rig.options.rounds.min(4) {
            for (site, times) in sites.iter().zip(&mut times) {
                report_by_hand(site).await?;
                let mut db = site.db.acquire().await?;
                let claim = async |_| {
                    let claim =
                        sqlx::query_scalar("select count(*) from quarantine.claim('by hand', $1, true, null, $2)");
                    let claimed: i64 = claim.bind(slots).bind(ahead).fetch_one(&mut *db).await?;
                    ensure!(claimed == i64::from(slots + ahead), "a claim gave {claimed} files");
                    Ok(())
                };
                times.take(site, |done| done < 40, Duration::ZERO, claim).await?;
            }
        }
        let row = Row::new(format!("A claim of {name} among 1,000 tenants"), times[1].median());
        report.add(row.beside("with one tenant", times[0].median()).target(Target::AtMost(1.5)));
    }
    Ok(())
}
