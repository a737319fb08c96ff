//! What must hold once the faults are over.

use std::collections::BTreeSet;
use std::time::Duration;

use object_store::ObjectStoreExt;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::client::Client;
use super::ledger::{File, Ledger};
use super::site::Site;
use super::{history, visits, within};
use crate::support::api::{Api, outcome};
use crate::support::sha256;

/// The violations, with those that the clients saw for themselves. Each backlog has `patience` to clear.
pub async fn all(site: &Site, ledger: &Ledger, patience: Duration) -> Vec<String> {
    // What a frozen, killed or cut-off writer left goes an hour or a day later. That wait is skipped.
    let skip = "update quarantine.deletions set due_at = now()
        where cause in ('assembled', 'late_write', 'unregistered') and not begun";
    for (what, waiting) in [
        ("files are still not final", "quarantine.file_status where due_at is not null"),
        (
            "bytes are still to be removed",
            "quarantine.pending_deletions where cause <> 'infected' and due_at is not null",
        ),
    ] {
        let count = format!("{skip}; select count(*) from {waiting}");
        if !within(patience, async || site.rig.sql(&count).await == "0").await {
            ledger.violation(format!("{} {what}", site.rig.sql(&count).await));
        }
    }
    let mut client = Client::new(site, ledger, 0, CancellationToken::new());
    let files = ledger.files.borrow().clone();
    for file in &files {
        client.tenant = file.tenant;
        is_final_and_intact(&mut client, file).await;
    }
    let most = site.rig.sql("select max(attempts) from quarantine.files").await;
    ledger.add("the most attempts that a file took", most.parse().unwrap());

    let miscounted = "select string_agg(tenant, ', ') from quarantine.usage() as used where (files, bytes) <> (
        select count(*), coalesce(sum(size_bytes), 0) from quarantine.files
        where tenant = used.tenant and deleted_at is null and bytes_removed_at is null and upload_state <> 'failed'
    )";
    let miscounted = site.rig.sql(miscounted).await;
    if !miscounted.is_empty() {
        ledger.violation(format!("the usage of {miscounted} is not that of its files"));
    }

    history::check(site, ledger, patience).await;
    reconcile(site, ledger).await;
    ledger.violations.take()
}

async fn is_final_and_intact(client: &mut Client<'_>, file: &File) {
    let (rig, ledger, id) = (&client.site.rig, client.ledger, &file.id);
    let answer = client.insist(&[200, 404], |api: &Api| api.get(&format!("/v1/files/{id}"))).await;
    if answer.status == 404 {
        return ledger.violation(format!("{id} was acknowledged, and is gone"));
    }
    let shown = answer.json(200);
    if !shown["deleted_at"].is_null() && file.delete_sent.get() {
        return;
    } else if !shown["deleted_at"].is_null() || file.deleted.get() {
        return ledger.violation(format!("{id} is deleted against its client's word, or the reverse"));
    } else if outcome(&shown) != file.content.kind.outcome() {
        return ledger.violation(format!("{id} is {}, not {}", outcome(&shown), file.content.kind.outcome()));
    }

    let sent = file.content.bytes();
    let intact = match shown["viewable"] == true {
        true => visits::download(client, file, None).await || visits::download(client, file, None).await,
        false => stored(client.site, rig.object_of(&shown).await.as_ref()).await.is_some_and(|stored| stored == sent),
    };
    if !intact || shown["sha256"] != sha256(&sent) {
        ledger.violation(format!("{id} is not intact"));
    }
}

async fn reconcile(site: &Site, ledger: &Ledger) {
    let ran = site.rig.run("reconcile --json --older-than 0s").await;
    let findings: Vec<Value> = serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{ran:?}"));
    let mut unexplained: BTreeSet<_> = findings.iter().map(|finding| format!("reconcile found {finding}")).collect();
    // reconcile passes over a part that has a row.
    let parts = "select count(*) from quarantine.parts join quarantine.files on id = file_id where final";
    if site.rig.sql(parts).await != "0" {
        unexplained.insert("a finished upload still has parts".into());
    }
    unexplained.into_iter().for_each(|finding| ledger.violation(finding));
}

async fn stored(site: &Site, key: &str) -> Option<bytes::Bytes> {
    site.rig.objects().get(&key.into()).await.ok()?.bytes().await.ok()
}
