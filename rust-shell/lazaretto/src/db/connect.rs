//! Opens connections and pools, and sets their sessions up.

use std::time::Duration;

use anyhow::Result;
use lazaretto_anchors::{Misconfigured, Unreachable};
use sqlx::pool::PoolConnectionMetadata;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Executor, PgConnection, Row};

use super::{Db, chain, describe, health, is_outage, root_certificate, sqlstate};
use crate::config::Config;

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const LONGEST_API_CALL: Duration = Duration::from_secs(30);
const LONGEST_WORKER_CALL: Duration = Duration::from_secs(120);
pub(super) const LONGEST_COMMAND_CALL: Duration = Duration::from_secs(3600);
/// How long a read-only connection serves reads, before a new one looks for the primary.
const KEEP_READ_ONLY: Duration = Duration::from_secs(3);

/// A pool for one role, once the schema has accepted this binary.
pub async fn pool(config: &Config, role: &str) -> Result<Db> {
    pool_at(config, config.database(role)?, role).await
}

pub async fn pool_at(config: &Config, database: &PgConnectOptions, role: &str) -> Result<Db> {
    let options = database.clone().application_name(&format!("lazaretto {role}"));
    let options = route(&options)?;
    // A pool would only say that it had timed out, and not why.
    open(&options).await?.close().await?;
    let may_use_standby = matches!(role, "auditor" | "projection");
    let longest_call = match role {
        "api" => LONGEST_API_CALL,
        "operator" | "auditor" | "incident_admin" => LONGEST_COMMAND_CALL,
        _ => LONGEST_WORKER_CALL,
    };
    let pool = PgPoolOptions::new()
        .max_connections(config.database_connections)
        .acquire_timeout(CONNECT_TIMEOUT)
        .after_connect(move |connection, _| Box::pin(set_up(connection, Some(longest_call))))
        .test_before_acquire(false)
        .before_acquire(move |connection, meta| Box::pin(is_reusable(connection, meta, may_use_standby)))
        .connect_lazy_with(options);
    // A little longer than `statement_timeout`, so that a database which still answers ends the call itself.
    let db = Db { time_limit: longest_call + 2 * CONNECT_TIMEOUT, ..pool.into() };
    match chain::installation::require_binary(&db, crate::VERSION).await {
        Ok(()) => Ok(db),
        Err(error) if is_outage(&error) => Err(error.into()),
        Err(error) => Err(Misconfigured(match sqlstate(&error) {
            Some("3F000" | "42883") => "Lazaretto is not installed in this database. Run `lazaretto migrate`.".into(),
            Some("42501") => format!("the database login lacks this installation's {role} role. Grant it that role."),
            _ => describe(&error),
        })
        .into()),
    }
}

pub async fn connect(options: &PgConnectOptions) -> Result<PgConnection> {
    open(&route(options)?).await
}

fn route(options: &PgConnectOptions) -> Result<PgConnectOptions, Misconfigured> {
    let routed =
        root_certificate::route(options).map_err(|error| Misconfigured(format!("the database's URL: {error:#}")))?;
    Ok(routed.disable_statement_logging())
}

async fn open(options: &PgConnectOptions) -> Result<PgConnection> {
    let place = format!("PostgreSQL at {}:{}", options.get_host(), options.get_port());
    let opening = async {
        let mut connection = options.connect().await?;
        set_up(&mut connection, None).await.map(|()| connection)
    };
    match tokio::time::timeout(CONNECT_TIMEOUT, opening).await {
        Ok(Ok(connection)) => Ok(connection),
        Ok(Err(error)) if !is_outage(&error) => {
            Err(Misconfigured(format!("{place} refused the configured login: {}", describe(&error))).into())
        }
        Ok(Err(error)) => Err(Unreachable(format!("cannot reach {place}: {}", describe(&error))).into()),
        Err(_) => Err(Unreachable(format!("cannot reach {place}: no answer. Is a pooler's pool used up?")).into()),
    }
}

/// Our functions lock a row and then read what was committed meanwhile, which needs read committed. A shorter
/// `statement_timeout` than ours stands.
///
/// These are statements because PgBouncer refuses settings at start-up. It also accepts a connection that it has no
/// server for, and holds its first statement: this one, which falls under the time limit for connecting.
async fn set_up(connection: &mut PgConnection, statement_timeout: Option<Duration>) -> sqlx::Result<()> {
    let mut statements = "set default_transaction_isolation = 'read committed';".to_owned();
    if let Some(limit) = statement_timeout.map(|limit| limit.as_millis()) {
        statements += &format!(
            "select set_config('statement_timeout', '{limit}', false)
             where current_setting('statement_timeout')::interval not between '1 ms' and '{limit} ms'"
        );
    }
    connection.execute(AssertSqlSafe(statements)).await.map(drop)
}

/// After a failover, a connection to the old primary still answers, but only reads. Asking before every call would
/// double the round trips, so a connection is checked after it was idle, and otherwise on one call in 64.
async fn is_reusable(
    connection: &mut PgConnection,
    meta: PoolConnectionMetadata,
    may_use_standby: bool,
) -> sqlx::Result<bool> {
    if meta.idle_for < Duration::from_millis(100) && !rand::random_ratio(1, 64) {
        return Ok(true);
    }
    let keeps_read_only = may_use_standby || meta.age < KEEP_READ_ONLY;
    let read_only = connection.fetch_one(health::IS_READ_ONLY).await.and_then(|row| row.try_get::<bool, _>(0));
    Ok(read_only.is_ok_and(|read_only| !read_only || keeps_read_only))
}
