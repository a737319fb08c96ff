//! A clamd that cannot be trusted gets no files.

use chrono::{Duration, Utc};
use lazaretto_devstack::test_signatures::write_daily;

use crate::support::api::{Ask, outcome};
use crate::support::scripted::Scripted;
use crate::support::{Backend, Stack, eicar};

/// With a running stack whose clamd `spoil` then restarts.
async fn assert_unfit(spoil: impl AsyncFnOnce(&mut Stack), problem: &str, doctor_says: &[&str]) {
    let mut stack = Stack::prepare(Backend::Folder).await.with_limit("2MiB").await.running().await;
    let earlier = stack.api.scanned("scanned while all was well").await;
    stack.cli(&["doctor"]).await.succeeds();
    spoil(&mut stack).await;

    let file = stack.api.upload("uploaded after the change").await;
    stack.until_sql("select problem from quarantine.scanner_status", problem).await;
    let mut doctor = stack.cli(&["doctor"]).await;
    for cause in doctor_says {
        doctor = doctor.fails(1, cause);
    }
    assert_eq!(stack.column(&file, "(scan_status, attempts)").await, "(pending,0)");
    assert_eq!(stack.api.content(&earlier).await.text(), "scanned while all was well");
    assert!(stack.api.get("/metrics").ask().await.text().contains("lazaretto_scanner_fit 0"));

    lazaretto_clamd::conf::write_signatures(&stack.clamd.database).unwrap();
    lazaretto_devstack::test_signatures::write(&stack.clamd.database).unwrap();
    stack.start_clamd().await;
    assert_eq!(outcome(&stack.api.settled(&file).await), "clean");
}

async fn restart_with(stack: &mut Stack, from: &str, to: &str) {
    let fit = stack.fit_settings().await;
    assert!(fit.contains(from));
    stack.start_clamd_with(&fit.replace(from, to)).await;
}

#[tokio::test]
async fn stock_settings() {
    let stock = async |stack: &mut Stack| {
        let place = stack.fit_settings().await.split_once("LocalSocket ").unwrap().1.to_owned();
        std::fs::remove_dir_all(&stack.clamd.database).unwrap();
        lazaretto_devstack::test_signatures::write(&stack.clamd.database).unwrap();
        stack.start_clamd_with(&format!("LocalSocket {place}")).await;
    };
    assert_unfit(stock, "probes_failed", &["AlertExceedsMax yes", "AlertEncrypted yes", "lazaretto.ldb"]).await;
}

#[tokio::test]
async fn a_stream_limit_below_the_largest_upload() {
    let low = async |stack: &mut Stack| restart_with(stack, "StreamMaxLength 8M", "StreamMaxLength 1M").await;
    assert_unfit(low, "probes_failed", &["StreamMaxLength"]).await;
}

#[tokio::test]
async fn members_cut_off_in_silence() {
    let unequal = async |stack: &mut Stack| restart_with(stack, "MaxScanSize 8M", "MaxScanSize 32M").await;
    assert_unfit(unequal, "probes_failed", &["`MaxFileSize` equal to `MaxScanSize`"]).await;
}

#[tokio::test]
async fn heuristics_that_would_hide_malware() {
    let first = async |stack: &mut Stack| restart_with(stack, "ScanPrecedence no", "ScanPrecedence yes").await;
    assert_unfit(first, "probes_failed", &["HeuristicScanPrecedence no"]).await;
}

#[tokio::test]
async fn signatures_under_which_one_alert_hides_another() {
    let without = async |stack: &mut Stack| {
        std::fs::remove_file(stack.clamd.database.join("lazaretto-alerts.ldb")).unwrap();
        stack.start_clamd().await;
    };
    assert_unfit(without, "probes_failed", &["put lazaretto-alerts.ldb"]).await;
}

#[tokio::test]
async fn each_parser_and_alert_is_probed() {
    let mut stack = Stack::prepare(Backend::Folder).await.with_limit("2MiB").await;
    let fit = stack.fit_settings().await;
    let parsers = ["Archive", "PDF", "Mail", "HTML", "OLE2", "XMLDOCS", "OneNote", "SWF", "HWP3", "PE"]
        .map(|parser| (format!("{fit}Scan{parser} no\n"), format!("`Scan{parser} yes`")));
    let halves = ["AlertEncryptedArchive yes", "AlertEncryptedDoc yes"]
        .map(|half| (fit.replace("AlertEncrypted yes", half), "`AlertEncrypted yes`".to_owned()));
    for (settings, fix) in parsers.into_iter().chain(halves) {
        stack.start_clamd_with(&settings).await;
        stack.cli(&["doctor"]).await.fails(1, &fix);
    }
}

#[tokio::test]
async fn a_version_that_is_not_supported_is_named() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    let peer = Scripted::before(&mut stack);
    let stack = stack.running().await;
    assert!(!stack.cli(&["doctor"]).await.succeeds().out.contains("not supported"));
    peer.engine.set("1.6.0").unwrap();
    stack.cli(&["doctor"]).await.fails(0, "ClamAV 1.6.0 is not supported");
}

#[tokio::test]
async fn definitions_too_old() {
    let old = async |stack: &mut Stack| {
        write_daily(&stack.clamd.database, 7, Utc::now() - Duration::days(8), &[("Eicar", &eicar())]).unwrap();
        stack.start_clamd().await;
    };
    assert_unfit(old, "definitions_too_old", &["definitions too old", "freshclam"]).await;
}

#[tokio::test]
async fn definitions_undated() {
    let undated = async |stack: &mut Stack| {
        std::fs::remove_file(stack.clamd.database.join("daily.cud")).unwrap();
        let signature = format!("{}:68:Eicar\n", crate::support::sha256(&eicar()));
        std::fs::write(stack.clamd.database.join("own.hsb"), signature).unwrap();
        stack.start_clamd().await;
    };
    assert_unfit(undated, "definitions_undated", &["no dated definitions", "freshclam"]).await;
}

#[tokio::test]
async fn aging_definitions_warn_and_still_scan() {
    let stack = Stack::prepare(Backend::Folder).await;
    write_daily(&stack.clamd.database, 7, Utc::now() - Duration::days(3), &[("Eicar", &eicar())]).unwrap();
    let stack = stack.running().await;
    let file = stack.api.scanned("some text").await;
    assert_eq!((outcome(&file), &file["scan"]["test_signatures"]), ("clean".into(), &false.into()));
    assert!(stack.log().contains("older than definitions_warn_age"));
    assert!(stack.cli(&["doctor"]).await.succeeds().out.contains("aging"));
}

#[tokio::test]
async fn what_clamd_config_writes_is_fit() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.cli(&["doctor"]).await.fails(3, "clamd unreachable");
    let signatures = stack.path("written/signatures");
    stack.cli(&["clamd-config", "written", "--database-dir", signatures.to_str().unwrap()]).await.succeeds();
    lazaretto_devstack::test_signatures::write(&signatures).unwrap();
    stack.start_clamd_with(&std::fs::read_to_string(stack.path("written/clamd.conf")).unwrap()).await;
    stack.cli(&["doctor"]).await.succeeds();
}

#[tokio::test]
async fn a_clamd_that_unpacks_elsewhere_is_unfit_until_that_is_mended() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    let link = stack.path("link");
    std::os::unix::fs::symlink(stack.path("anchors"), &link).unwrap();
    stack.set("CLAMD_TEMPORARY_FOLDER", link.display());
    let stack = stack.running().await;
    let file = stack.api.upload("waits meanwhile").await;
    stack.until_sql("select problem from quarantine.scanner_status", "probes_failed").await;
    stack.cli(&["doctor"]).await.fails(1, "was not seen to write in");
    assert_eq!(stack.column(&file, "scan_status").await, "pending");

    std::fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink(stack.clamd.temporary_folder(), &link).unwrap();
    assert_eq!(outcome(&stack.api.settled(&file).await), "clean");
}
