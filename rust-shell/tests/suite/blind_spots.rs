//! What clamd did not read is never clean, and ordinary files are.

use futures::{StreamExt, stream};

use crate::corpus::{self, Expect};
use crate::support::api::outcome;
use crate::support::{Backend, Stack, sha256};

#[tokio::test]
async fn every_container_gets_its_outcome() {
    let stack = Stack::prepare(Backend::Folder).await.with_limit("100MiB").await.running().await;
    let judged = stream::iter(corpus::cases()).map(async |case| {
        let outcome = outcome(&stack.api.scanned(&case.bytes).await);
        let right = match case.expect {
            Expect::Clean => outcome == "clean",
            Expect::Infected => outcome == "infected malware_detected",
            Expect::Encrypted => outcome == "skipped encrypted",
            Expect::Unsupported => outcome == "skipped unsupported_container",
            Expect::OverLimits => outcome == "skipped scan_limits_exceeded",
            Expect::Held => outcome.starts_with("infected") || outcome.starts_with("skipped"),
        };
        (!right).then(|| format!("{}: {outcome}", case.name))
    });
    let wrong: Vec<String> = judged.buffer_unordered(4).filter_map(async |wrong| wrong).collect().await;
    assert_eq!(wrong, [""; 0]);
}

#[tokio::test]
async fn all_of_clamavs_own_samples_are_held() {
    let folder = std::path::Path::new("/usr/share/clamav-testfiles");
    let payload = std::fs::read(folder.join("clam.exe")).expect("the package clamav-testfiles is installed");
    let stack = Stack::prepare(Backend::Folder).await.with_limit("10MiB").await;
    let signature = format!("{}:{}:ClamAV-Test-File\n", sha256(&payload), payload.len());
    std::fs::write(stack.clamd.database.join("clam.hsb"), signature).unwrap();
    let stack = stack.running().await;

    let samples: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(samples.len() >= 44);
    for sample in samples {
        let outcome = outcome(&stack.api.scanned(std::fs::read(&sample).unwrap()).await);
        assert!(outcome.starts_with("infected") || outcome.starts_with("skipped"), "{}: {outcome}", sample.display());
    }
}
