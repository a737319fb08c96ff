//! A verified download beside the hashing that verifying takes, and then through the other interfaces.

use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use aws_lc_rs::digest::{SHA256, digest};
use futures::TryStreamExt;
use object_store::ObjectStoreExt;

use crate::content::{self, HUGE, SMALL};
use crate::measure::{Latencies, Sample};
use crate::report::{Report, Row, Target};
use crate::rig::Site;

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    let file = content::unique(HUGE);
    let id = site.api.upload_and_wait(file.clone()).await?;
    let (options, megabytes) = (&site.rig.options, HUGE / 1_000_000);

    let (mut ours, mut bare) = (Sample::default(), Sample::default());
    site.rest().await;
    for _ in 0..options.count(5 * options.rounds as usize) {
        let hash = async {
            black_box(digest(&SHA256, &file));
            Ok(())
        };
        bare += Sample::at_once(site, megabytes, hash).await?;
        let download = async {
            ensure!(site.api.fetch(&format!("/v1/files/{id}/content")).await? == HUGE, "a download was cut short");
            Ok(())
        };
        ours += Sample::at_once(site, megabytes, download).await?;
    }
    let row = Row::new("Verified download of 100 MB", ours.rate("MB"));
    report.add(row.beside("SHA-256 on one core", bare.rate("MB")).target(Target::AtLeast(0.6)));

    let small = site.api.upload_and_wait(content::unique(SMALL)).await?;
    for (name, id, size, count) in [("4 KiB", small, SMALL, 100), ("100 MB", id, HUGE, 5)] {
        let (count, saved) = (options.count(count), site.folder.path().join("saved"));
        let over_http = async |base: &str| {
            let path = format!("{base}/files/{id}/content");
            let fetch = async |_| {
                ensure!(site.api.fetch(&path).await? == size, "a download was cut short");
                Ok(())
            };
            anyhow::Ok(Latencies::of(site, count, fetch).await?.median())
        };
        let save = async |_| {
            site.run(&["files", "download", &id, "-o", "saved"]).await?;
            ensure!(saved.metadata()?.len() == size as u64, "a download was cut short");
            Ok(std::fs::remove_file(&saved)?)
        };
        let (api, console) = (over_http("/v1").await?, over_http("/console").await?);
        report.add(Row::new(format!("Download from the console, {name}"), console).beside("the API", api));
        let saving = Latencies::of(site, count, save).await?.median();
        report.add(Row::new(format!("`files download`, {name}"), saving).beside("the API, saving nothing", api));
    }
    Ok(())
}

pub async fn on_minio(site: &Site<'_>, report: &Report) -> Result<()> {
    let bucket = &site.minio.as_ref().context("the site has a MinIO")?.bucket;
    for (name, size, count) in [("4 KiB", SMALL, 100), ("100 MB", HUGE, 7)] {
        let (count, file, key) = (site.rig.options.count(count), content::unique(size), "bare/download".into());
        bucket.put(&key, file.clone().into()).await?;
        let path = format!("/v1/files/{}/content", site.api.upload_and_wait(file).await?);
        let download = async |_| {
            ensure!(site.api.fetch(&path).await? == size, "a download was cut short");
            Ok(())
        };
        let get = async |_| Ok(bucket.get(&key).await?.into_stream().try_for_each(async |_| Ok(())).await?);
        site.rest().await;
        let (ours, bare) = (Latencies::of(site, count, download).await?, Latencies::of(site, count, get).await?);
        let row = Row::new(format!("Verified download from MinIO, {name}"), ours.median());
        report.add(row.beside("a bare GET", bare.median()));
    }
    Ok(())
}
