//! `migrate`, `clamd-config` and `config check`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;
use lazaretto_clamd::conf;
use serde_json::json;

use super::Global;
use crate::db::{self, migrate, quarantine::scanning};
use crate::serve::Role;

#[derive(clap::Args)]
pub struct Migrate {
    /// Write the SQL out for review, and change nothing
    #[arg(long)]
    print: bool,
    /// Install only the audit chain, in an application's own database
    #[arg(long)]
    chain_only: bool,
    /// Make only the roles, so that a dump can be restored into a new cluster
    #[arg(long, conflicts_with_all = ["print", "chain_only"])]
    roles_only: bool,
    /// What the role names start with [default: lazaretto, or lazaretto_<database> if another database has that]
    #[arg(long, value_parser = migrate::valid_prefix)]
    role_prefix: Option<String>,
}

#[derive(clap::Args)]
pub struct ClamdConfig {
    /// Where to write clamd.conf and the folder signatures/
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// clamd's DatabaseDirectory
    #[arg(long, default_value = "/var/lib/clamav", value_name = "DIR")]
    database_dir: PathBuf,
    /// The stream limit in MiB [default: the policy's, or 100 if no database is configured]
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..=2000))]
    stream_limit_mib: Option<u64>,
    /// The user that clamd becomes if root starts it. The scanner must be in this user's group
    #[arg(long, default_value = "clamav", value_name = "NAME")]
    user: String,
}

#[derive(clap::Subcommand)]
pub enum ConfigCommand {
    /// Check the configuration for `serve` without connecting to anything, and show it without its secrets
    Check,
}

impl Migrate {
    pub(super) async fn run(self, global: &Global) -> Result<()> {
        if self.print {
            let script =
                migrate::print(self.role_prefix.as_deref().unwrap_or(migrate::DEFAULT_ROLE_PREFIX), self.chain_only)?;
            return Ok(std::io::stdout().write_all(script.as_bytes())?);
        }
        let mut connection = db::connect(global.config()?.database("owner")?).await?;
        if self.roles_only {
            let role_prefix = migrate::roles(&mut connection, self.role_prefix.as_deref()).await?;
            return Ok(global.say(&json!({"role_prefix": role_prefix}), &format!("The roles {role_prefix}_* exist."))?);
        }
        let migrate::Report { role_prefix, applied } =
            migrate::install(&mut connection, self.role_prefix.as_deref(), self.chain_only).await?;
        let sentence =
            format!("The schema is up to date (migrations applied: {}). Its roles are {role_prefix}_*.", applied.len());
        Ok(global.say(&json!({"applied": applied, "role_prefix": role_prefix}), &sentence)?)
    }
}

impl ClamdConfig {
    pub(super) async fn run(self, global: &Global) -> Result<()> {
        let config = global.config()?;
        let stream_limit = match self.stream_limit_mib {
            Some(mebibytes) => mebibytes << 20,
            None if config.database("scanner").is_err() => 100 << 20,
            None => scanning::stream_limit(&db::pool(&config, "scanner").await?).await?,
        };
        let (file, signatures) = (self.folder.join("clamd.conf"), self.folder.join("signatures"));
        let write = || {
            conf::write_signatures(&signatures)?;
            let settings = conf::render(stream_limit, &config.clamd_socket, &self.database_dir);
            std::fs::write(&file, settings + &conf::on_host(&config.clamd_temporary_folder, &self.user))
        };
        write().with_context(|| format!("cannot write to {}", self.folder.display()))?;
        let (file, signatures, database) = (file.display(), signatures.display(), self.database_dir.display());
        let sentence =
            format!("Wrote {file}. Start clamd with it, after copying the files in {signatures} to {database}.");
        Ok(global.say(&json!({"config": file.to_string(), "signatures": signatures.to_string()}), &sentence)?)
    }
}

impl ConfigCommand {
    pub(super) fn run(self, global: &Global) -> Result<()> {
        let config = global.config()?;
        let mut logins = serde_json::Map::new();
        for role in Role::value_variants().iter().map(Role::name) {
            let login = config.database(&role)?;
            let (user, host, port) = (login.get_username(), login.get_host(), login.get_port());
            logins.insert(role, format!("{user}@{host}:{port}/{}", login.get_database().unwrap_or(user)).into());
        }
        Ok(global.record(&json!({
            "env": config.env,
            "listen": config.listen,
            "database": logins,
            "store": config.store()?.to_string(),
            "anchors": config.chain.anchors()?,
            "trusted_key": config.chain.trusted_key()?,
            "clamd_socket": config.clamd_socket.to_string_lossy(),
            "clamd_temporary_folder": config.clamd_temporary_folder.to_string_lossy(),
            "unpacker_folder": config.unpacker_folder.to_string_lossy(),
            "scan_concurrency": config.scan_concurrency,
            "scan_deadline": humantime::format_duration(config.scan_deadline).to_string(),
            "allow_unscanned": config.allow_unscanned,
        }))?)
    }
}
