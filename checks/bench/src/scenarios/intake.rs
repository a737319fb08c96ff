//! The other ways in, until the files are durable and queued. No scanner runs, or it would set the pace of them all.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use reqwest::Method;
use reqwest::multipart::{Form, Part};

use crate::content::{self, LARGE, SMALL};
use crate::load::share;
use crate::measure::Sample;
use crate::report::{Report, Row};
use crate::rig::Site;

/// As many as `lazaretto upload` has.
const CLIENTS: usize = 8;

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    for (name, size, count) in [("4 KiB", SMALL, 1000), ("5 MB", LARGE, 16)] {
        compare(site, name, size, site.rig.options.count(count), report).await?;
    }
    Ok(())
}

async fn compare(site: &Site<'_>, name: &str, size: usize, count: usize, report: &Report) -> Result<()> {
    let mut totals: [Sample; 6] = Default::default();
    for round in 0..site.rig.options.rounds {
        let source = format!("source-{size}-{round}");
        fs::create_dir(site.folder.path().join(&source))?;
        let paths: Vec<String> = (0..count).map(|number| format!("{source}/{number}.bin")).collect();
        paths.iter().try_for_each(|path| fs::write(site.folder.path().join(path), content::unique(size)))?;
        nix::unistd::syncfs(fs::File::open(&site.folder)?)?;
        let before = site.count("select count(*) from quarantine.files").await?;

        let post = async |_: &mut (), _| site.api.upload("intake", content::unique(size)).await;
        let form = async |_: &mut (), _| {
            let form = Form::new().part("file", Part::stream(content::unique(size)).file_name("bench.bin"));
            site.api.send(site.api.request(Method::POST, "/console/upload").multipart(form)).await.map(drop)
        };
        let copy = async |_: &mut (), number: usize| {
            let path = site.folder.path().join(&paths[number]);
            tokio::task::spawn_blocking(move || copy_durably(&path)).await?
        };
        let upload: Vec<&str> = ["upload"].into_iter().chain(paths.iter().map(String::as_str)).collect();
        let command = async |arguments: &[&str]| site.run(arguments).await.map(drop);

        totals[0] += Sample::of(site, count, share(&mut [(); CLIENTS], count, post)).await?;
        totals[1] += Sample::of(site, count, share(&mut [(); CLIENTS], count, form)).await?;
        totals[2] += Sample::of(site, count, command(&upload)).await?;
        totals[3] += Sample::of(site, count, command(&["import", &source])).await?;
        totals[4] += Sample::of(site, count, command(&["import", &source])).await?;
        totals[5] += Sample::of(site, count, share(&mut [(); CLIENTS], count, copy)).await?;
        let arrived = site.count("select count(*) from quarantine.files").await? - before;
        ensure!(arrived == 4 * count, "{arrived} files arrived, of {}", 4 * count);
    }
    let [post, form, upload, import, again, copy] = totals.map(|sample| sample.rate("files"));
    for (work, ours, (baseline, figure)) in [
        ("POST", post, ("a copy with fsync", copy)),
        ("The console's form", form, ("POST", post)),
        ("`upload`", upload, ("POST", post)),
        ("`import`", import, ("a copy with fsync", copy)),
        ("`import` again", again, ("the first `import`", import)),
    ] {
        report.add(Row::new(format!("{work}, until queued, {name}"), ours).beside(baseline, figure));
    }
    Ok(())
}

fn copy_durably(path: &Path) -> Result<()> {
    let copy = path.with_extension("copy");
    fs::copy(path, &copy)?;
    fs::File::open(copy)?.sync_all()?;
    Ok(fs::File::open(path.with_file_name(""))?.sync_all()?)
}
