//! The `lazaretto chain …` commands that go to the database or the anchor store, each with its own role's login.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use lazaretto_anchors::Misconfigured;
use lazaretto_anchors::{Keyring, Seen, SigningKey, Trail, Transition};
use lazaretto_audit::Pin;
use lazaretto_proof::LastAnchor;
use serde_json::{Map, json};
use uuid::Uuid;

use super::Family;
use crate::cli::{Global, output};
use crate::db;
use crate::db::chain::{anchors, incidents, retention};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the record that an auditor pins, read from the anchor store
    TrustRoot {
        #[command(flatten)]
        family: Family,
    },
    /// Switch on receipts, exports for one tenant and erasure, once no process or auditor of 0.1.0 is left
    EnableProofs,
    /// End the active epoch, which is how the shard count changes
    CloseEpoch {
        #[command(flatten)]
        family: Family,
        /// The next epoch's shard count [default: unchanged]
        #[arg(long)]
        shards: Option<i32>,
    },
    /// Show or change when a family's events are archived and purged
    Retention {
        #[command(flatten)]
        family: Family,
        /// Such as "90 days"
        #[arg(long, value_name = "AGE")]
        archive_after: Option<String>,
        /// Such as "8 years", or never
        #[arg(long, value_name = "AGE")]
        purge_after: Option<String>,
        /// The least that --purge-after can ever be. It only rises
        #[arg(long, value_name = "AGE")]
        floor: Option<String>,
    },
    /// Hand over from `signing_key` to the key in FILE, which is made unless it exists
    RotateKey { file: PathBuf },
    /// Move further anchors to a new path, after a credential of the store has leaked
    RotateToken {
        #[command(flatten)]
        family: Family,
        #[arg(long)]
        reason: String,
        /// The incident that led to it
        #[arg(long)]
        incident: Option<i64>,
        /// The token to replace, which makes the command safe to repeat [default: the current one]
        #[arg(long, value_name = "TOKEN")]
        from: Option<Uuid>,
    },
    /// Give up a breached chain that cannot be repaired, and start its successor. This cannot be undone
    Succeed {
        /// An open incident of that chain
        #[arg(long)]
        incident: i64,
        /// What was lost, and why
        #[arg(long)]
        reason: String,
    },
}

impl Command {
    pub(super) async fn run(self, global: &Global) -> Result<()> {
        match self {
            Self::TrustRoot { family } => {
                let chain = global.config()?.chain;
                output::json(&Pin::of_newest(&chain.anchor_store()?, chain.trusted_key()?, &family.name).await?)?;
            }
            Self::EnableProofs => {
                let changed = anchors::enable_proofs(&global.operator().await?).await?;
                let sentence = match changed {
                    true => "Proofs are on. Each family gives them once its next anchor is confirmed.",
                    false => "Proofs were on already.",
                };
                global.say(&json!({"manifest_version": 2, "changed": changed}), sentence)?;
            }
            Self::CloseEpoch { family, shards } => {
                let epoch = anchors::close_epoch(&global.operator().await?, &family.name, shards).await?;
                let sentence = format!("Epoch {epoch} is closing. The next opens once that is anchored and confirmed.");
                global.say(&json!({"family": family.name, "epoch": epoch}), &sentence)?;
            }
            Self::Retention { family, archive_after, purge_after, floor } => {
                let given =
                    [("archive_after", archive_after), ("purge_after", purge_after), ("retention_floor", floor)];
                let changes: Map<_, _> =
                    given.into_iter().filter_map(|(key, age)| Some((key.into(), age?.into()))).collect();
                let mut retention =
                    retention::set_retention(&global.operator().await?, &family.name, json!(changes)).await?;
                if retention["purge_after"].is_null() && !global.json {
                    retention["purge_after"] = "never".into();
                }
                global.record(&retention)?;
            }
            Self::RotateKey { file } => rotate_key(&file, global).await?,
            Self::RotateToken { family, reason, incident, from } => {
                let token =
                    anchors::rotate_token(&global.operator().await?, &family.name, from, &reason, incident).await?;
                let sentence = format!("Further anchors of {} go under the token {token}.", family.name);
                global.say(&json!({"family": family.name, "recovery_token": token}), &sentence)?;
            }
            Self::Succeed { incident, reason } => succeed(incident, &reason, global).await?,
        }
        Ok(())
    }
}

async fn rotate_key(file: &Path, global: &Global) -> Result<()> {
    let config = global.config()?;
    let (store, old) = (config.chain.anchor_store()?, SigningKey::load(config.chain.signing_key()?)?);
    let db = db::pool(&config, "emitter").await?;
    // The old key is not retired while the store could not take its transition.
    let stored = Keyring::load(&store, old.id()).await?.newest(&store).await?;

    let new = SigningKey::load_or_create(file)?;
    let transition = anchors::rotate_key(&db, old.id(), new.jwk(), json!(stored)).await?;
    Transition::publish(&store, &old, new.id(), &transition).await?;
    let sentence = format!(
        "The key {} signs from now on. Restart the emitter with it, and with the first key's id in `trusted_key`.",
        new.id()
    );
    Ok(global.say(&json!({"key_id": new.id(), "retired": old.id()}), &sentence)?)
}

async fn succeed(incident: i64, reason: &str, global: &Global) -> Result<()> {
    let config = global.config()?;
    let (store, db) = (config.chain.anchor_store()?, db::pool(&config, "incident_admin").await?);
    let family = incidents::family(&db, incident).await?;
    let family = family.ok_or_else(|| Misconfigured(format!("there is no incident {incident}")))?;

    let keyring = Keyring::load(&store, config.chain.trusted_key()?).await?;
    let mut last_anchors = BTreeMap::new();
    for (instance, _) in Trail::instances(&store, &keyring, &family).await? {
        let last = Trail::walk(&store, &keyring, (instance, &family), &Seen::new(), |_, _| ()).await?.last;
        let last = last.map(|anchor| LastAnchor { seq: anchor.manifest.seq, hash: Some(anchor.hash) });
        last_anchors.insert(instance, last.unwrap_or_default());
    }

    let instance = incidents::succeed(&db, incident, reason, json!(last_anchors)).await?;
    let sentence = match instance {
        Some(id) => format!("The family {family} goes on as the instance {id}. Its auditors must pin that."),
        None => format!("The family {family} is sealed here, and goes on with its successor in the application."),
    };
    Ok(global.say(&json!({"family": family, "instance": instance, "succeeds": last_anchors}), &sentence)?)
}
