//! tus to the verdict, beside a plain upload of the same size.

use anyhow::{Context, Result, ensure};
use reqwest::Method;

use crate::content::{self, HUGE, MEDIUM};
use crate::load::share;
use crate::measure::Sample;
use crate::report::{Report, Row};
use crate::rig::Site;

const PATCH_BYTES: usize = 5_000_000;

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    let options = &site.rig.options;
    for (size, count) in [(MEDIUM, options.count(200)), (options.count(HUGE / 2).min(HUGE), 1)] {
        let resumable = async |_| share(&mut [(); 8], count, async |_, _| upload(site, size).await).await;
        let whole = async |_: &mut (), _| site.api.upload_and_wait(content::unique(size)).await.map(drop);
        let plain = async |_| share(&mut [(); 8], count, whole).await;
        let [ours, plain] = Sample::in_turns(site, count, resumable, plain).await?.map(|sample| sample.rate("files"));
        let work = format!("tus to the verdict, {}, {} MB in requests of up to 5 MB", site.store(), size as f64 / 1e6);
        report.add(Row::new(work, ours).beside("one POST with `wait`", plain));
    }
    Ok(())
}

async fn upload(site: &Site<'_>, size: usize) -> Result<()> {
    let tus = |method, path: &str| site.api.request(method, path).header("Tus-Resumable", "1.0.0");
    let created = site.api.send(tus(Method::POST, "/v1/uploads").header("Upload-Length", size)).await?;
    let location = created.headers().get("location").context("a new upload has a location")?.to_str()?;
    let (id, file) = (location.rsplit('/').next().unwrap_or_default(), content::unique(size));
    for offset in (0..size).step_by(PATCH_BYTES) {
        let patch = tus(Method::PATCH, &format!("/v1/uploads/{id}"))
            .header("Upload-Offset", offset)
            .header("Content-Type", "application/offset+octet-stream")
            .body(file.slice(offset..size.min(offset + PATCH_BYTES)));
        site.api.send(patch).await?;
    }
    let file = site.api.get(&format!("/v1/files/{id}?wait=60")).await?;
    ensure!(file["scan_status"] == "clean", "a resumable upload is not clean: {file}");
    Ok(())
}
