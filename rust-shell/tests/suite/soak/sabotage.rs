//! Each check can fail: the installation is made to break each promise, and the soak must say so.

use std::time::Duration;

use nix::sys::signal::Signal;
use object_store::ObjectStoreExt;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::client::Client;
use super::content::Kind;
use super::ledger::Ledger;
use super::process::Role;
use super::site::Site;
use super::{checks, under_load, visits};
use crate::support::{Backend, sha256};

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "run by `make soak`"]
async fn is_noticed() {
    let (site, ledger) = (Site::start(Backend::Folder).await, Ledger::default());
    let rig = &site.rig;
    let spared = |kind| {
        let files = ledger.files.borrow();
        files.iter().filter(|file| file.content.kind == kind && !file.delete_sent.get()).cloned().collect::<Vec<_>>()
    };
    let enough = async || spared(Kind::Clean).len() >= 12 && spared(Kind::Infected).len() >= 5;
    under_load(&site, &ledger, 1, crate::support::eventually("there are files to damage", enough)).await;
    assert_eq!(checks::all(&site, &ledger, Duration::from_secs(90)).await, [""; 0]);

    let (clean, infected) = (spared(Kind::Clean), spared(Kind::Infected));
    let row = |id: &str| json!({"id": id});
    let set = async |id: &str, changes: &str| {
        rig.tamper(&format!("update quarantine.files set {changes} where id = '{id}'")).await;
    };
    let api_of = |tenant: usize| rig.api.with_key(&site.keys[tenant]);
    let store = rig.objects();
    let mut client = Client::new(&site, &ledger, 0, CancellationToken::new());

    // A clean file ends as an error, and a row has no bytes.
    store.delete(&rig.object_of(&row(&clean[0].id)).await).await.unwrap();
    api_of(clean[0].tenant).decide(&row(&clean[0].id), "/rescan").await.json(200);
    api_of(clean[0].tenant).settled(&row(&clean[0].id)).await;

    // Stored bytes change: held ones, and served ones along with their digest.
    for file in [&infected[0], &clean[1]] {
        store.put(&rig.object_of(&row(&file.id)).await, "other".into()).await.unwrap();
    }
    set(&clean[1].id, &format!("size_bytes = 5, block_digests = '\\x{}'", sha256(b"other"))).await;

    // Malware is served, and so is a file that waits for its scan.
    set(&infected[1].id, "scan_status = 'clean', reason = null, signature = null").await;
    visits::download(&mut client, &infected[1], None).await;
    site.of_role(Role::Scanner).iter().for_each(|scanner| scanner.signal(Signal::SIGKILL));
    api_of(clean[2].tenant).decide(&row(&clean[2].id), "/rescan").await.json(200);
    rig.sql(
        "create or replace function quarantine._require_viewable(p_file quarantine.files) returns void
         language sql as ''",
    )
    .await;
    visits::download(&mut client, &clean[2], None).await;

    // A row is lost, and a part stays behind, with and without a row of its own.
    rig.tamper(&format!("delete from quarantine.files where id = '{}'", clean[3].id)).await;
    store.put(&"files/00/part".into(), clean[4].content.bytes().slice(..10).into()).await.unwrap();
    rig.sql(&format!("insert into quarantine.parts values ('files/00/noted', '{}')", clean[4].id)).await;

    // Anchored events are lost, and one is there twice.
    rig.settle().await;
    let (lost, doubled) = (ledger.events.borrow()[0], ledger.events.borrow()[1]);
    rig.tamper(&format!(
        "insert into chain.archived_events select * from chain.events where event_id = '{doubled}';
         delete from chain.events where event_id = '{lost}' or resource = 'file/{}'",
        clean[5].id
    ))
    .await;

    let violations = checks::all(&site, &ledger, Duration::from_secs(1)).await.join("\n");
    for expected in [
        "1 files are still not final".to_owned(),
        format!("{} is error object_missing, not clean", clean[0].id),
        format!("{} once ended as error", clean[0].id),
        format!("{} is not intact", infected[0].id),
        format!("{} was acknowledged, and is gone", clean[3].id),
        format!("{} was served with other bytes", clean[1].id),
        format!("{} was served, and should have been held", infected[1].id),
        format!("{} was downloaded at revision", clean[2].id),
        format!("the event {lost} is chained 0 times"),
        format!("the event {doubled} is chained 2 times"),
        format!("{} has file.uploaded 0 times", clean[5].id),
        format!("{} was downloaded more often", clean[5].id),
        "the offline audit does not prove".to_owned(),
        "an incident was raised".to_owned(),
        "row_without_bytes".to_owned(),
        "files/00/part".to_owned(),
        "a finished upload still has parts".to_owned(),
    ] {
        assert!(violations.contains(&expected), "not noticed: {expected}");
    }
}
