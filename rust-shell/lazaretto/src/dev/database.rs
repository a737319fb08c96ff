//! Sets the development database up: schema, one login for each role, two tenants and their keys.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use lazaretto_devstack::postgres::Postgres;
use serde_json::json;
use sha2::{Digest, Sha256};
use sqlx::postgres::PgPoolOptions;

use super::actors::{ISSUER, Issuer};
use crate::config::LOGINS;
use crate::db::{CONNECT_TIMEOUT, Db, dev, migrate};

pub const NAME: &str = "lazaretto";
const TENANTS: [&str; 2] = ["default", "other"];

/// Safe to repeat. Returns a superuser's connection.
pub async fn install(postgres: &Postgres, issuer: &Issuer) -> Result<Db> {
    let cluster = superuser(postgres, "postgres")?;
    if !dev::has_database(&cluster, NAME).await? {
        dev::create_database(&cluster, NAME).await?;
    }
    migrate::install(&mut postgres.connect(NAME).await?, None, false).await?;

    let admin = superuser(postgres, NAME)?;
    for role in LOGINS.into_iter().chain(["operator"]) {
        dev::create_login(&admin, role, &password(postgres, role)).await?;
    }
    for tenant in TENANTS {
        dev::create_tenant(&admin, tenant).await?;
        dev::trust_issuer(&admin, tenant, json!({"issuer": ISSUER, "audience": tenant, "jwks": issuer.jwks()?}))
            .await?;
    }
    dev::end_leases(&admin).await?;
    Ok(admin)
}

pub fn superuser(postgres: &Postgres, database: &str) -> Result<Db> {
    let pool = PgPoolOptions::new().max_connections(1).acquire_timeout(CONNECT_TIMEOUT);
    Ok(pool.connect_lazy(&postgres.url(database))?.into())
}

/// The `database_url` settings. The common one is the operator's, for the command line.
pub fn login_settings(postgres: &Postgres) -> toml::Table {
    let url = |role: &str| postgres.url_as(&format!("dev_{role}"), &password(postgres, role), NAME).into();
    let own = LOGINS.into_iter().map(|role| (format!("{role}_database_url"), url(role)));
    own.chain([("database_url".to_owned(), url("operator"))]).collect()
}

/// One key for each tenant. The database holds only their hashes, so they are kept in `file`.
pub async fn api_keys(admin: &Db, file: &Path) -> Result<[String; 2]> {
    let kept = std::fs::read_to_string(file).unwrap_or_default();
    let mut keys = Vec::new();
    for tenant in TENANTS {
        keys.push(dev::api_key(admin, tenant, kept.lines().collect()).await?);
    }
    super::write_secret(file, &keys.join("\n"))?;
    keys.try_into().ok().context("one key for each tenant")
}

/// Waits until the scanner has probed its clamd. Returns its problem, if it has one.
pub async fn first_report(admin: &Db) -> Result<Option<String>> {
    loop {
        if let Some(problem) = dev::scanner_problem(admin).await? {
            return Ok(problem);
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

fn password(postgres: &Postgres, role: &str) -> String {
    hex::encode(Sha256::digest(format!("{}:{role}", postgres.password)))
}
