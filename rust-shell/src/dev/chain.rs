//! The development stack's audit chain: its key, its emitter, and a pace that suits someone who is watching.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use nix::sys::signal::Signal;
use sqlx::PgConnection;

use crate::chain::anchor::SigningKey;
use crate::local::Child;

const KEY_FILE: &str = "anchor-key.pem";

/// Returns the id of the key that signs anchors.
pub async fn prepare(admin: &mut PgConnection, folder: &Path) -> Result<String> {
    // The last run is over, so its verifier need not sit out its leases.
    let prepare = r#"
        select chain.set_policy('{"anchor_interval": "2 seconds"}') where not exists (select from chain.instances);
        update chain.checkpoints set leased_until = now()"#;
    sqlx::raw_sql(prepare).execute(admin).await?;
    Ok(SigningKey::load_or_create(&folder.join(KEY_FILE))?.id().to_owned())
}

pub fn start_emitter(folder: &Path) -> Result<Child> {
    let mut emit = Command::new(std::env::current_exe()?);
    emit.arg("emit")
        .env_clear()
        .env("LAZARETTO_CONFIG", folder.join("lazaretto.toml"))
        .env("LAZARETTO_SIGNING_KEY", folder.join(KEY_FILE));
    Child::spawn(&mut emit, &folder.join("emitter.log"), Signal::SIGTERM)
}

/// Gives a new chain a few seconds to start. One that cannot says why in its status.
pub async fn await_genesis(admin: &mut PgConnection) -> Result<()> {
    for _ in 0..200 {
        let started = sqlx::query_scalar("select bool_and(anchor is not null) from chain.status");
        if started.fetch_one(&mut *admin).await? {
            break;
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
    Ok(())
}
