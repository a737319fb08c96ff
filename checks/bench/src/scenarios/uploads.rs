//! Upload to verdict, chained, beside what clamd and the store can do with nothing around them.

use anyhow::Result;
use lazaretto::clamd::Session;
use object_store::ObjectStoreExt;

use crate::content::{self, LARGE, MEDIUM, SMALL};
use crate::load::{best_concurrency, share};
use crate::measure::Sample;
use crate::report::{Report, Row, Target};
use crate::rig::{Site, scan};

const CLIENTS: usize = 32;
const BARE_CLIENTS: [usize; 5] = [2, 4, 8, 16, CLIENTS];

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    // The files of one round, and the target.
    let plans = match site.minio {
        Some(_) => [(2500, 0.6), (750, 0.9), (36, 0.95)],
        None => [(6000, 0.35), (1000, 0.85), (40, 0.95)],
    };
    let options = &site.rig.options;
    for ((name, size), (count, target)) in
        [("4 KiB", SMALL), ("200 KB", MEDIUM), ("5 MB", LARGE)].into_iter().zip(plans)
    {
        if options.size.is_empty() || options.size.contains(&name.replace(' ', "")) {
            report.add(compare(site, name, size, options.count(count)).await?.target(Target::AtLeast(target)));
        }
    }
    Ok(())
}

async fn compare(site: &Site<'_>, name: &str, size: usize, count: usize) -> Result<Row> {
    let options = &site.rig.options;
    let bare = async |session: &mut Session, _| bare(site, session, size).await;
    let trial = options.seconds(1.5);
    site.rest().await;
    let mut sessions = site.rig.clamd.sessions(BARE_CLIENTS[BARE_CLIENTS.len() - 1]).await?;
    let concurrency = best_concurrency(&mut sessions, &BARE_CLIENTS, trial, bare).await?;
    drop(sessions);

    // Opens the connections, and has PostgreSQL compile the functions.
    ours(site, size.min(MEDIUM), 2 * CLIENTS, &format!("warm-{size}")).await?;
    let (mut our_total, mut bare_total) = (Sample::default(), Sample::default());
    for round in 0..options.rounds {
        let mut sessions = site.rig.clamd.sessions(concurrency).await?;
        bare_total += Sample::of(site, count, share(&mut sessions, count, bare)).await?;
        drop(sessions);
        our_total += ours(site, size, count, &format!("round-{size}-{round}")).await?;
    }
    let (store, baseline) = match site.minio {
        Some(_) => ("MinIO", "bare PUT, GET and INSTREAM"),
        None => ("folder", "bare clamd"),
    };
    Ok(Row::new(format!("Upload to verdict, {store}, {name}"), our_total.rate("files"))
        .beside(format!("{baseline}, {concurrency} at once"), bare_total.rate("files")))
}

async fn ours(site: &Site<'_>, size: usize, count: usize, folder: &str) -> Result<Sample> {
    let work = async {
        share(&mut [(); CLIENTS], count, async |_, _| site.api.upload(folder, content::unique(size)).await).await?;
        site.drained().await
    };
    let sample = Sample::of(site, count, work).await?;
    site.expect_clean_and_chained(folder, count).await?;
    Ok(sample)
}

async fn bare(site: &Site<'_>, session: &mut Session, size: usize) -> Result<()> {
    let mut file = content::unique(size);
    if let Some(minio) = &site.minio {
        let key = format!("bare/{:032x}", rand::random::<u128>()).into();
        minio.bucket.put(&key, file.into()).await?;
        file = minio.bucket.get(&key).await?.bytes().await?;
    }
    scan(session, &file).await
}
