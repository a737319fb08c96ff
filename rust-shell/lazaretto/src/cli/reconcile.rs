//! `lazaretto reconcile`: objects that no row names, rows without their bytes, and rows that the chain contradicts.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use serde::Serialize;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{Global, output, verdict};
use crate::db;
use crate::db::Db;
use crate::db::quarantine::store::{self as records, Disagreement, NeededObject, StrayObject};
use crate::store::{self, Listed, Marking, Store};

const BATCH: usize = 1000;

#[derive(clap::Args)]
pub struct Options {
    /// Make pending files of the objects that no row names, in this tenant's folder `adopted`
    #[arg(long, value_name = "TENANT", conflicts_with = "remove")]
    adopt: Option<String>,
    /// Queue stray objects for removal, and the old versions of removed ones
    #[arg(long)]
    remove: bool,
    /// Leave younger objects alone: their uploads may be about to register
    #[arg(long, default_value = "1h", value_parser = humantime::parse_duration, value_name = "AGE")]
    older_than: Duration,
}

#[derive(Serialize)]
struct Finding {
    finding: String,
    object_key: Option<String>,
    file_id: Option<Uuid>,
    action: Option<&'static str>,
}

/// Exits 1 if anything is left to see to.
pub async fn run(options: Options, global: &Global) -> Result<ExitCode> {
    let config = global.config()?;
    let db = db::pool(&config, "operator").await?;
    let store = Store::open(config.store()?, db.clone(), Marking::Never);
    store.check().await?;

    let mut findings = rows_without_bytes(&db, &store).await?;
    findings.extend(records::waiting_removals(&db).await?.into_iter().map(Finding::from));
    findings.extend(strays(&db, &store, &options).await?);
    findings.extend(records::disagreements_with_chain(&db).await?.into_iter().map(Finding::from));
    if findings.is_empty() && !global.json {
        output::line("The store and the database agree.")?;
    } else {
        global.table(&serde_json::to_value(&findings)?, &["finding", "object_key", "file_id", "action"])?;
    }
    Ok(verdict(findings.iter().all(|finding| finding.action.is_some())))
}

impl From<Disagreement> for Finding {
    fn from(Disagreement { finding, file_id, object_key }: Disagreement) -> Self {
        Self { finding, object_key, file_id, action: None }
    }
}

async fn rows_without_bytes(db: &Db, store: &Store) -> Result<Vec<Finding>> {
    let (mut findings, mut after) = (Vec::new(), String::new());
    loop {
        let rows = records::needed_objects(db, &after, BATCH as i32).await?;
        let Some(last) = rows.last() else { return Ok(findings) };
        after.clone_from(&last.object_key);
        let checks = stream::iter(rows).map(|needed| check(db, store, needed));
        findings.extend(checks.buffered(32).try_collect::<Vec<_>>().await?.into_iter().flatten());
    }
}

async fn check(db: &Db, store: &Store, needed: NeededObject) -> Result<Option<Finding>> {
    let fault = match store.size(&needed.object_key).await {
        Ok(stored) if stored == needed.size_bytes as u64 => return Ok(None),
        Ok(_) => "with_wrong_size",
        Err(store::Error::Missing) => "without_bytes",
        Err(error) => return Err(error.into()),
    };
    // A running server may have removed it since the page was read, and rightly.
    Ok(records::is_needed(db, &needed.object_key).await?.then(|| Finding {
        finding: format!("{}_{fault}", if needed.is_part { "part" } else { "row" }),
        object_key: Some(needed.object_key),
        file_id: Some(needed.file_id),
        action: None,
    }))
}

async fn strays(db: &Db, store: &Store, options: &Options) -> Result<Vec<Finding>> {
    let now = chrono::Utc::now();
    let (mut findings, mut too_young) = (Vec::new(), 0);
    let mut batches = store.list().await?.chunks(BATCH);
    while let Some(batch) = batches.next().await {
        let batch = batch.into_iter().collect::<Result<Vec<_>, _>>()?;
        let (old, young): (Vec<_>, Vec<_>) = batch
            .iter()
            .partition(|object| (now - object.stored_at).to_std().unwrap_or_default() >= options.older_than);
        too_young += strays_among(db, &young).await?.len();

        for StrayObject { object_key, mut file_id } in strays_among(db, &old).await? {
            let is_hidden = old.iter().any(|object| object.is_hidden && object.key == object_key);
            let finding = match (is_hidden, file_id) {
                (true, _) => "versions_of_removed_object",
                (_, Some(_)) => "object_of_removed_file",
                (_, None) => "object_without_row",
            };
            let mut action = None;
            if options.remove {
                action = records::discard(db, &object_key).await?.map(|_| "queued_for_removal");
            } else if let (Some(tenant), None, false) = (&options.adopt, file_id, is_hidden) {
                file_id = adopt(db, store, tenant, &object_key).await?;
                action = file_id.map(|_| "adopted");
            }
            findings.push(Finding { finding: finding.into(), object_key: Some(object_key), file_id, action });
        }
    }
    // Every object of a store that was just copied back is young.
    if too_young > 0 {
        eprintln!("Stray objects too young to judge: {too_young}. With no server running, pass --older-than 0s.");
    }
    Ok(findings)
}

async fn strays_among(db: &Db, objects: &[&Listed]) -> sqlx::Result<Vec<StrayObject>> {
    records::strays_among(db, objects.iter().map(|object| object.key.as_str()).collect()).await
}

async fn adopt(db: &Db, store: &Store, tenant: &str, key: &str) -> Result<Option<Uuid>> {
    let (size, blocks) = store.blocks(key, 0..u64::MAX).await?;
    let hasher = blocks.try_fold(Sha256::new(), async |hasher, block| Ok(hasher.chain_update(block))).await?;
    Ok(records::adopt(db, tenant, key, size as i64, &hex::encode(hasher.finalize())).await?)
}
