//! Whether the anchor store is this installation's, and the keys are those of its anchors.

use anyhow::{Context, Result, bail, ensure};
use lazaretto_anchors::{AnchorStore, Keyring, SigningKey};
use uuid::Uuid;

use super::{Findings, Level};
use crate::cli::exit;
use crate::config::Config;
use crate::db;
use crate::db::chain::anchors;

/// How many of an instance's first objects are tried, since foreign ones may lie among them.
const SAMPLE: usize = 16;

pub(super) async fn check(config: &Config, findings: &mut Findings) {
    let Ok(store) = config.chain.anchor_store() else {
        return findings.add("anchors", Level::Warning, "not checked: only a verifier or an emitter needs `anchors`");
    };
    let mut report = |check, outcome: Result<String>| match outcome {
        Ok(detail) => findings.add(check, Level::Ok, detail),
        Err(error) => {
            findings.something_is_down |= exit::code(&error) == 3;
            findings.add(check, Level::Failed, crate::db::describe_causes(&error));
        }
    };
    match instances(config, &store).await {
        Ok((instances, detail)) => {
            report("anchors", Ok(detail));
            report("keys", keys(config, &store, &instances).await);
        }
        Err(error) => report("anchors", Err(error.context("Check `anchors` and its credentials"))),
    }
}

/// The instances in the anchor store, and a sentence about it for the report.
async fn instances(config: &Config, store: &AnchorStore) -> Result<(Vec<Uuid>, String)> {
    let expected = anchored(config).await;
    let folders = store.children("").await?.folders;
    let found: Vec<Uuid> = folders.iter().filter_map(|folder| folder.trim_end_matches('/').parse().ok()).collect();
    if let Some(missing) = expected.iter().flatten().find(|instance| !found.contains(instance)) {
        bail!("the database has written anchors under {missing}/, and this store has none there");
    }
    let mut detail = match expected {
        Some(expected) if !expected.is_empty() => "it holds this installation's anchors",
        Some(_) => "it can be read, and no anchor has been written yet",
        None => "it can be read",
    }
    .to_owned();
    if config.chain.signing_key().is_ok() {
        let facts = store.probe("emitter").await?;
        ensure!(facts.can_write, "the emitter may not write there");
        ensure!(!facts.ignores_conditions, "the store ignores create-if-absent, so anchors could be replaced");
        detail += ". It takes the emitter's writes";
    }
    Ok((found, detail))
}

/// None if no login here may ask.
async fn anchored(config: &Config) -> Option<Vec<Uuid>> {
    let db = db::pool(config, "verifier").await.ok()?;
    anchors::anchored_for_verifier(&db).await.ok().or(anchors::anchored_for_operator(&db).await.ok())
}

async fn keys(config: &Config, store: &AnchorStore, instances: &[Uuid]) -> Result<String> {
    let signing = config.chain.signing_key().ok().map(SigningKey::load).transpose();
    let signing = signing.context("Check `signing_key`")?;
    let first = config.chain.trusted_key().or_else(|missing| signing.as_ref().map(SigningKey::id).ok_or(missing))?;
    let keyring = Keyring::load(store, first).await?;
    ensure!(
        instances.is_empty() || trusts_any(&keyring, store, instances).await?,
        "no anchor in the store is signed under {first}. Set `trusted_key` to the id of the first key"
    );
    if let Some(signing) = &signing {
        let (id, current) = (signing.id(), &keyring.current);
        ensure!(id == current, "`signing_key` is the key {id}, but anchors must now be signed by {current}");
    }
    Ok(format!("anchors are signed by {}", keyring.current))
}

/// After a lost key, only the newer instances are under the trusted one.
async fn trusts_any(keyring: &Keyring, store: &AnchorStore, instances: &[Uuid]) -> Result<bool> {
    for instance in instances {
        for entry in store.page(&format!("{instance}/"), None).await?.entries.iter().take(SAMPLE) {
            if keyring.genuine(store, entry).await?.is_some() {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
