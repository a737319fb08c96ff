//! Upload to verdict, chained, beside what clamd and the store can do with nothing around them.

use anyhow::Result;
use bytes::Bytes;
use lazaretto_clamd::Session;
use object_store::local::LocalFileSystem;
use object_store::{ObjectStore, ObjectStoreExt};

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
        Some(_) => [(5000, 0.6), (1500, 0.9), (100, 0.95)],
        None => [(12_000, 0.35), (2500, 0.85), (120, 0.95)],
    };
    let options = &site.rig.options;
    for ((name, size), (count, target)) in
        [("4 KiB", SMALL), ("200 KB", MEDIUM), ("5 MB", LARGE)].into_iter().zip(plans)
    {
        if options.size.is_empty() || options.size.contains(&name.replace(' ', "")) {
            compare(site, name, size, options.count(count), Target::AtLeast(target), report).await?;
        }
    }
    Ok(())
}

async fn compare(
    site: &Site<'_>,
    name: &str,
    size: usize,
    count: usize,
    target: Target,
    report: &Report,
) -> Result<()> {
    let options = &site.rig.options;
    let bare = async |session: &mut Session, _| bare(site, session, size).await;
    let trial = options.seconds(1.5);
    site.rest().await;
    let mut sessions = site.rig.clamd.sessions(BARE_CLIENTS[BARE_CLIENTS.len() - 1]).await?;
    let concurrency = best_concurrency(&mut sessions, &BARE_CLIENTS, trial, bare).await?;
    drop(sessions);

    let folder = LocalFileSystem::new_with_prefix(&site.folder)?.with_fsync(true);
    let through_a_folder = async |session: &mut Session, _| scan(session, &stored(&folder, size).await?).await;

    // Opens the connections, and has PostgreSQL compile the functions.
    ours(site, size.min(MEDIUM), 2 * CLIENTS, &format!("warm-{size}")).await?;
    let [mut our_total, mut bare_total, mut stored_total] = std::array::from_fn(|_| Sample::default());
    for round in 0..options.rounds {
        let mut sessions = site.rig.clamd.sessions(concurrency).await?;
        bare_total += Sample::of(site, count, share(&mut sessions, count, bare)).await?;
        if site.minio.is_none() {
            let mut sessions = site.rig.clamd.sessions(CLIENTS).await?;
            stored_total += Sample::of(site, count, share(&mut sessions, count, through_a_folder)).await?;
        }
        drop(sessions);
        our_total += ours(site, size, count, &format!("round-{size}-{round}")).await?;
    }
    let baseline = if site.minio.is_some() { "bare PUT, GET and INSTREAM" } else { "bare clamd" };
    let row = || Row::new(format!("Upload to verdict, {}, {name}", site.store()), our_total.rate("files"));
    report.add(row().beside(format!("{baseline}, {concurrency} at once"), bare_total.rate("files")).target(target));
    if site.minio.is_none() {
        report.add(row().beside(
            format!("a bare write with fsync, read and INSTREAM, {CLIENTS} at once"),
            stored_total.rate("files"),
        ));
    }
    Ok(())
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
    match &site.minio {
        Some(minio) => scan(session, &stored(&minio.bucket, size).await?).await,
        None => scan(session, &content::unique(size)).await,
    }
}

/// A new file, written and read back.
async fn stored(store: &impl ObjectStore, size: usize) -> Result<Bytes> {
    let key = format!("bare/{:02x}/{:032x}", rand::random::<u8>(), rand::random::<u128>()).into();
    store.put(&key, content::unique(size).into()).await?;
    Ok(store.get(&key).await?.bytes().await?)
}
