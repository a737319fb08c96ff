//! Connections to PostgreSQL, and the meaning of its errors.

pub mod batch;
mod embedded;
pub mod files;
mod keepalive;
pub mod migrate;
pub mod scanning;
pub mod uploads;

use std::time::Duration;

use anyhow::Result;
use sqlx::postgres::{PgConnectOptions, PgDatabaseError, PgPoolOptions};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, PgConnection, PgPool};

use crate::config::Config;
use crate::failure::{Misconfigured, Unreachable};

/// How long a worker waits after an error, so that an outage is not a busy loop.
pub const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(2);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// A pool for one role, once the schema has accepted this binary.
pub async fn pool(config: &Config, role: &str) -> Result<PgPool> {
    pool_at(config, config.database(role)?, role).await
}

pub async fn pool_at(config: &Config, database: &PgConnectOptions, role: &str) -> Result<PgPool> {
    let options = database.clone().application_name(&format!("lazaretto {role}"));
    let mut first = connect(&options).await?;
    let accepted = sqlx::query("select chain.require_binary($1)").bind(crate::VERSION).execute(&mut first).await;
    if let Err(error) = accepted {
        if is_outage(&error) {
            return Err(error.into());
        }
        return Err(Misconfigured(match sqlstate(&error) {
            Some("3F000" | "42883") => "Lazaretto is not installed in this database. Run `lazaretto migrate`.".into(),
            Some("42501") => format!("the database login lacks this installation's {role} role. Grant it that role."),
            _ => describe(&error),
        })
        .into());
    }
    first.close().await?;
    let port = options.get_port();
    Ok(PgPoolOptions::new()
        .max_connections(config.database_connections)
        .acquire_timeout(CONNECT_TIMEOUT)
        .after_connect(move |_, _| {
            keepalive::enable(port);
            Box::pin(async { Ok(()) })
        })
        // A ping before every call would double the round trips, so only a connection that has rested gets one.
        .test_before_acquire(false)
        .before_acquire(|connection, meta| {
            Box::pin(async move { Ok(meta.idle_for < Duration::from_millis(100) || connection.ping().await.is_ok()) })
        })
        .connect_lazy_with(options.disable_statement_logging()))
}

pub async fn connect(options: &PgConnectOptions) -> Result<PgConnection> {
    let place = format!("PostgreSQL at {}:{}", options.get_host(), options.get_port());
    match tokio::time::timeout(CONNECT_TIMEOUT, options.clone().disable_statement_logging().connect()).await {
        Ok(Ok(connection)) => {
            keepalive::enable(options.get_port());
            Ok(connection)
        }
        Ok(Err(error)) if !is_outage(&error) => {
            Err(Misconfigured(format!("{place} refused the configured login: {}", describe(&error))).into())
        }
        Ok(Err(error)) => Err(Unreachable(format!("cannot reach {place}: {}", describe(&error))).into()),
        Err(_) => Err(Unreachable(format!("cannot reach {place}: no answer")).into()),
    }
}

pub async fn ping_all(pools: &[PgPool]) -> sqlx::Result<()> {
    futures::future::try_join_all(pools.iter().map(|db| sqlx::query("select").execute(db))).await.map(drop)
}

/// The query's rows as a JSON array.
pub async fn rows(db: &PgPool, query: &'static str) -> sqlx::Result<serde_json::Value> {
    let aggregated = format!("select coalesce(json_agg(found), '[]') from ({query}) as found");
    sqlx::query_scalar(AssertSqlSafe(aggregated)).fetch_one(db).await
}

/// What the server said, where it was the server that refused.
pub fn refusal(error: &sqlx::Error) -> Option<&PgDatabaseError> {
    error.as_database_error()?.try_downcast_ref()
}

pub fn sqlstate(error: &sqlx::Error) -> Option<&str> {
    refusal(error).map(PgDatabaseError::code)
}

/// Whether the same call may work later: the server is down, starting, full, read-only or in a lock conflict.
pub fn is_outage(error: &sqlx::Error) -> bool {
    match sqlstate(error) {
        Some(state) => ["08", "25006", "40", "53", "55P03", "57", "58"].iter().any(|class| state.starts_with(class)),
        None => matches!(error, sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed),
    }
}

/// Whether a failed call is known to have changed nothing. A connection that broke may have committed first.
pub fn surely_rolled_back(error: &sqlx::Error) -> bool {
    matches!(error, sqlx::Error::PoolTimedOut) || is_refusal(error)
}

/// Whether the server objected to the call itself.
fn is_refusal(error: &sqlx::Error) -> bool {
    refusal(error).is_some() && !is_outage(error)
}

/// The message and hint, without the detail, where PostgreSQL quotes whole rows.
pub fn describe(error: &sqlx::Error) -> String {
    match refusal(error) {
        Some(refusal) => match refusal.hint() {
            Some(hint) => format!("{}. {hint}", refusal.message()),
            None => refusal.message().to_owned(),
        },
        None => error.to_string(),
    }
}
