//! `lazaretto reconcile`: objects that no row names, rows without their bytes, and rows that the chain contradicts.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use serde::Serialize;
use sha2::{Digest, Sha256};
use sqlx::PgPool;
use uuid::Uuid;

use super::{Global, output, verdict};
use crate::db;
use crate::store::{self, Marking, Store};

const BATCH: usize = 1000;

#[derive(clap::Args)]
pub struct Options {
    /// Make pending files of the objects that no row names, in this tenant's folder `adopted`
    #[arg(long, value_name = "TENANT", conflicts_with = "remove")]
    adopt: Option<String>,
    /// Queue stray objects for removal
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
    let store = Store::open(config.store()?, db.clone(), Marking::Never)?;
    store.check().await?;

    let mut findings = rows_without_bytes(&db, &store).await?;
    findings.extend(strays(&db, &store, &options).await?);
    findings.extend(against_the_chain(&db).await?);
    if findings.is_empty() && !global.json {
        output::line("The store and the database agree.")?;
    } else {
        global.table(&serde_json::to_value(&findings)?, &["finding", "object_key", "file_id", "action"])?;
    }
    Ok(verdict(findings.iter().all(|finding| finding.action.is_some())))
}

async fn against_the_chain(db: &PgPool) -> Result<impl Iterator<Item = Finding>> {
    let rows = sqlx::query_as("select * from quarantine.disagreements_with_chain()").fetch_all(db).await?;
    Ok(rows.into_iter().map(|(finding, file_id, object_key)| Finding { finding, object_key, file_id, action: None }))
}

async fn rows_without_bytes(db: &PgPool, store: &Store) -> Result<Vec<Finding>> {
    let (mut findings, mut after) = (Vec::new(), Uuid::nil());
    loop {
        let page = "select id, object_key, size_bytes from quarantine.file_status
                    where id > $1 and object_key is not null
                        and bytes_removed_at is null and deleted_at is null and upload_state <> 'failed'
                    order by id limit $2";
        let rows: Vec<(Uuid, String, i64)> = sqlx::query_as(page).bind(after).bind(BATCH as i32).fetch_all(db).await?;
        let Some((last, ..)) = rows.last() else { return Ok(findings) };
        after = *last;
        let checks = stream::iter(rows).map(async |(id, object_key, size)| {
            let finding = match store.size(&object_key).await {
                Ok(stored) if stored == size as u64 => return Ok(None),
                Ok(_) => "row_with_wrong_size",
                Err(store::Error::Missing) => "row_without_bytes",
                Err(error) => return Err(error),
            };
            Ok(Some(Finding { finding: finding.into(), object_key: Some(object_key), file_id: Some(id), action: None }))
        });
        findings.extend(checks.buffered(32).try_collect::<Vec<_>>().await?.into_iter().flatten());
    }
}

async fn strays(db: &PgPool, store: &Store, options: &Options) -> Result<Vec<Finding>> {
    let now = chrono::Utc::now();
    let mut findings = Vec::new();
    let mut batches = store.list().chunks(BATCH);
    while let Some(batch) = batches.next().await {
        let batch = batch.into_iter().collect::<Result<Vec<_>, _>>()?;
        let old = batch
            .iter()
            .filter(|object| (now - object.last_modified).to_std().unwrap_or_default() >= options.older_than);
        let keys: Vec<&str> = old.map(|object| object.location.as_ref()).collect();
        let stray: Vec<(String, Option<Uuid>)> =
            sqlx::query_as("select * from quarantine.stray_objects($1)").bind(keys).fetch_all(db).await?;

        for (object_key, mut file_id) in stray {
            let finding = if file_id.is_some() { "object_of_removed_file" } else { "object_without_row" };
            let mut action = None;
            if options.remove {
                let call = sqlx::query("select quarantine.discard_objects(array[$1])");
                action = call.bind(&object_key).fetch_optional(db).await?.map(|_| "queued_for_removal");
            } else if let (Some(tenant), None) = (&options.adopt, file_id) {
                file_id = adopt(db, store, tenant, &object_key).await?;
                action = file_id.map(|_| "adopted");
            }
            findings.push(Finding { finding: finding.into(), object_key: Some(object_key), file_id, action });
        }
    }
    Ok(findings)
}

async fn adopt(db: &PgPool, store: &Store, tenant: &str, key: &str) -> Result<Option<Uuid>> {
    let (size, blocks) = store.blocks(key, 0..u64::MAX).await?;
    let hasher = blocks.try_fold(Sha256::new(), async |hasher, block| Ok(hasher.chain_update(block))).await?;
    let call = sqlx::query_scalar("select quarantine.adopt_object($1, $2, $3, $4)").bind(tenant).bind(key);
    Ok(call.bind(size as i64).bind(hex::encode(hasher.finalize())).fetch_one(db).await?)
}
