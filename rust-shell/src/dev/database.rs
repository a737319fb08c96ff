//! Sets the development database up: schema, one login for each role, two tenants and their keys.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::json;
use sha2::{Digest, Sha256};
use sqlx::{AssertSqlSafe, PgConnection};

use super::actors::{ISSUER, Issuer};
use crate::config::LOGINS;
use crate::db::migrate;
use crate::local::postgres::Postgres;

pub const NAME: &str = "lazaretto";
const TENANTS: [&str; 2] = ["default", "other"];

/// Safe to repeat. Returns a superuser's connection.
pub async fn install(postgres: &Postgres, issuer: &Issuer) -> Result<PgConnection> {
    let mut cluster = postgres.connect("postgres").await?;
    if sqlx::query("select from pg_database where datname = $1")
        .bind(NAME)
        .fetch_optional(&mut cluster)
        .await?
        .is_none()
    {
        sqlx::raw_sql(AssertSqlSafe(format!("create database {NAME}"))).execute(&mut cluster).await?;
    }
    let mut admin = postgres.connect(NAME).await?;
    migrate::install(&mut admin, None, false).await?;

    for role in LOGINS.into_iter().chain(["operator"]) {
        let create = format!(
            "do $$ begin
                create role dev_{role} login password '{}' in role lazaretto_{role};
            exception when duplicate_object then null; end $$",
            password(postgres, role)
        );
        sqlx::raw_sql(AssertSqlSafe(create)).execute(&mut admin).await?;
    }
    for tenant in TENANTS {
        let create =
            "select quarantine.create_tenant($1) where not exists (select from quarantine.tenants where name = $1)";
        sqlx::query(create).bind(tenant).execute(&mut admin).await?;
        let trust = "select quarantine.set_tenant(name, $2) from quarantine.tenants where name = $1 and issuer is null";
        let changes = json!({"issuer": ISSUER, "audience": tenant, "jwks": issuer.jwks()?});
        sqlx::query(trust).bind(tenant).bind(changes).execute(&mut admin).await?;
    }

    // The last run is over, so its claims need not sit out their lease.
    let forget = "update quarantine.files set due_at = now() where claim_token is not null and due_at > now();
                  delete from quarantine.scanners";
    sqlx::raw_sql(forget).execute(&mut admin).await?;
    Ok(admin)
}

/// The `database_url` settings. The common one is the operator's, for the command line.
pub fn login_settings(postgres: &Postgres) -> toml::Table {
    let url = |role: &str| postgres.url_as(&format!("dev_{role}"), &password(postgres, role), NAME).into();
    let own = LOGINS.into_iter().map(|role| (format!("{role}_database_url"), url(role)));
    own.chain([("database_url".to_owned(), url("operator"))]).collect()
}

/// One key for each tenant. The database holds only their hashes, so they are kept in `file`.
pub async fn api_keys(admin: &mut PgConnection, file: &Path) -> Result<[String; 2]> {
    let kept = std::fs::read_to_string(file).unwrap_or_default();
    let mut keys = Vec::new();
    for tenant in TENANTS {
        let key = sqlx::query_scalar(
            "select coalesce(
                (select secret from unnest($2::text[]) as secret, quarantine.api_keys
                 where tenant = $1 and secret_sha256 = sha256(convert_to(secret, 'UTF8')) and revoked_at is null),
                (select secret from quarantine.create_key($1, 'dev', '{upload,read,decide,rescan,delete,log,audit}'))
            )",
        );
        keys.push(key.bind(tenant).bind(kept.lines().collect::<Vec<_>>()).fetch_one(&mut *admin).await?);
    }
    super::write_secret(file, &keys.join("\n"))?;
    keys.try_into().ok().context("one key for each tenant")
}

/// Waits until the scanner has probed its clamd. Returns its problem, if it has one.
pub async fn first_report(admin: &mut PgConnection) -> Result<Option<String>> {
    loop {
        let report = sqlx::query_scalar("select problem from quarantine.scanner_status");
        if let Some(problem) = report.fetch_optional(&mut *admin).await? {
            return Ok(problem);
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

fn password(postgres: &Postgres, role: &str) -> String {
    hex::encode(Sha256::digest(format!("{}:{role}", postgres.password)))
}
