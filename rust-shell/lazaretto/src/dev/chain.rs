//! The development stack's audit chain: its key, its emitter, and a pace that suits someone who is watching.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use lazaretto_anchors::SigningKey;
use lazaretto_devstack::Child;
use nix::sys::signal::Signal;

use crate::db::{self, Db};

const KEY_FILE: &str = "anchor-key.pem";

/// Returns the id of the key that signs anchors.
pub async fn prepare(admin: &Db, folder: &Path) -> Result<String> {
    db::dev::anchor_often(admin).await?;
    // Every process of this stack is of this version.
    db::chain::anchors::enable_proofs(admin).await?;
    Ok(SigningKey::load_or_create(&folder.join(KEY_FILE))?.id().to_owned())
}

pub fn start_emitter(folder: &Path) -> Result<Child> {
    let mut emit = Command::new(std::env::current_exe()?);
    emit.arg("emit")
        .env_clear()
        .env("LAZARETTO_CONFIG", folder.join("lazaretto.toml"))
        .env("LAZARETTO_SIGN_ERASURES", "true")
        .env("LAZARETTO_SIGNING_KEY", folder.join(KEY_FILE));
    Child::spawn(&mut emit, &folder.join("emitter.log"), Signal::SIGTERM)
}

/// Gives a new chain a few seconds to start. One that cannot says why in its status.
pub async fn await_genesis(admin: &Db) -> Result<()> {
    for _ in 0..200 {
        if db::dev::is_anchored(admin).await? {
            break;
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
    Ok(())
}
