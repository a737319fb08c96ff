//! What is done with a file once it has its verdict.

use anyhow::Result;
use reqwest::Method;

use crate::content::{self, SMALL};
use crate::measure::{Latencies, Sample};
use crate::report::{Report, Row};
use crate::rig::Site;

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    let (count, mut ids) = (site.rig.options.count(300), Vec::new());
    for _ in 0..count {
        ids.push(site.api.upload_and_wait(content::unique(SMALL)).await?);
    }
    site.drained().await?;
    let on_each = async |method: Method, path: &str| {
        let call = async |number: usize| {
            let request = site.api.as_supervisor(method.clone(), &path.replace("{id}", &ids[number]));
            site.api.send(request).await?.bytes().await?;
            Ok(())
        };
        Latencies::of(site, count, call).await.map(|times| times.median())
    };

    let reconcile = async { site.run(&["reconcile", "--older-than", "0s"]).await.map(drop) };
    report.add(Row::new(
        format!("`reconcile` of {count} files"),
        Sample::of(site, count, reconcile).await?.rate("files"),
    ));
    let shown = on_each(Method::GET, "/v1/files/{id}").await?;
    for (work, method, path) in [
        ("A file's history", Method::GET, "/v1/files/{id}/history"),
        ("A file's page in the console", Method::GET, "/console/files/{id}"),
        ("Accept", Method::POST, "/v1/files/{id}/accept"),
        ("Rescan", Method::POST, "/v1/files/{id}/rescan"),
        ("Delete", Method::DELETE, "/v1/files/{id}"),
    ] {
        report.add(Row::new(work, on_each(method, path).await?).beside("showing the file", shown));
    }
    Ok(())
}
