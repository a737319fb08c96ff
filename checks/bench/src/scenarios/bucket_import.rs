//! `import` from a bucket, until the files are queued, beside a bare copy.

use anyhow::{Context, Result, ensure};
use object_store::ObjectStoreExt;

use crate::content::{self, LARGE, SMALL};
use crate::load::share;
use crate::measure::Sample;
use crate::report::{Report, Row};
use crate::rig::Site;

const CLIENTS: usize = 8;

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    let (bucket, options) = (&site.minio.as_ref().context("the site has a MinIO")?.bucket, &site.rig.options);
    for (name, size, count) in [("4 KiB", SMALL, options.count(1000)), ("5 MB", LARGE, options.count(24))] {
        let key = |place: &str, round: u32, number: usize| format!("{place}-{size}-{round}/{number}.bin").into();
        for round in 0..options.rounds {
            let put = async |_: &mut (), number| {
                Ok(bucket.put(&key("source", round, number), content::unique(size).into()).await.map(drop)?)
            };
            share(&mut [(); CLIENTS], count, put).await?;
        }
        let import = async |round| site.run(&["import", &format!("s3://bench/source-{size}-{round}")]).await.map(drop);
        let copy = async |round| {
            let copy = async |_: &mut (), number| {
                let file = bucket.get(&key("source", round, number)).await?.bytes().await?;
                Ok(bucket.put(&key("copy", round, number), file.into()).await.map(drop)?)
            };
            share(&mut [(); CLIENTS], count, copy).await
        };
        let [ours, bare] = Sample::in_turns(site, count, import, copy).await?.map(|sample| sample.rate("files"));
        let arrived = site.count(&format!("select count(*) from quarantine.files where size_bytes = {size}")).await?;
        ensure!(arrived == count * options.rounds as usize, "{arrived} files were imported");
        report
            .add(Row::new(format!("`import` from MinIO, until queued, {name}"), ours).beside("a GET and a PUT", bare));
    }
    Ok(())
}
