//! Connections to PostgreSQL, and the meaning of its errors.

pub mod batch;
mod embedded;
pub mod files;
pub mod health;
mod keepalive;
pub mod migrate;
mod pinned;
pub mod scanning;
pub mod uploads;

use std::time::Duration;

use anyhow::Result;
use sqlx::pool::PoolConnectionMetadata;
use sqlx::postgres::{PgConnectOptions, PgDatabaseError, PgPoolOptions, PgSeverity};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Executor, PgConnection, PgPool};

use crate::config::Config;
use crate::failure::{Misconfigured, Unreachable};

/// How long a worker waits after an error, so that an outage is not a busy loop.
pub const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(2);
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const LONGEST_API_CALL: Duration = Duration::from_secs(30);
const LONGEST_WORKER_CALL: Duration = Duration::from_secs(600);
/// How long a read-only connection serves reads, before a new one looks for the primary.
const KEEP_READ_ONLY: Duration = Duration::from_secs(3);

/// A pool for one role, once the schema has accepted this binary.
pub async fn pool(config: &Config, role: &str) -> Result<PgPool> {
    pool_at(config, config.database(role)?, role).await
}

pub async fn pool_at(config: &Config, database: &PgConnectOptions, role: &str) -> Result<PgPool> {
    let options = database.clone().application_name(&format!("lazaretto {role}"));
    let options = route(&options)?;
    let mut first = open(&options).await?;
    let accepted =
        bounded(sqlx::query("select chain.require_binary($1)").bind(crate::VERSION).execute(&mut first)).await;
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
    let (port, may_use_standby) = (options.get_port(), matches!(role, "auditor" | "projection"));
    let longest_call = match role {
        "api" => Some(LONGEST_API_CALL),
        // Someone watches these, and can stop them.
        "operator" | "auditor" | "incident_admin" => None,
        _ => Some(LONGEST_WORKER_CALL),
    };
    Ok(PgPoolOptions::new()
        .max_connections(config.database_connections)
        .acquire_timeout(CONNECT_TIMEOUT)
        .after_connect(move |connection, _| Box::pin(set_up(connection, port, longest_call)))
        .test_before_acquire(false)
        .before_acquire(move |connection, meta| Box::pin(is_worth_keeping(connection, meta, may_use_standby)))
        .connect_lazy_with(options))
}

pub async fn connect(options: &PgConnectOptions) -> Result<PgConnection> {
    open(&route(options)?).await
}

fn route(options: &PgConnectOptions) -> Result<PgConnectOptions, Misconfigured> {
    let routed = pinned::route(options).map_err(|error| Misconfigured(format!("the database's URL: {error:#}")))?;
    Ok(routed.disable_statement_logging())
}

async fn open(options: &PgConnectOptions) -> Result<PgConnection> {
    let place = format!("PostgreSQL at {}:{}", options.get_host(), options.get_port());
    let opening = async {
        let mut connection = options.connect().await?;
        set_up(&mut connection, options.get_port(), None).await.map(|()| connection)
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
async fn set_up(connection: &mut PgConnection, port: u16, longest_call: Option<Duration>) -> sqlx::Result<()> {
    keepalive::enable(port);
    let mut statements = "set default_transaction_isolation = 'read committed';".to_owned();
    if let Some(limit) = longest_call.map(|limit| limit.as_millis()) {
        statements += &format!(
            "select set_config('statement_timeout', '{limit}', false)
             where current_setting('statement_timeout')::interval not between '1 ms' and '{limit} ms'"
        );
    }
    connection.execute(AssertSqlSafe(statements)).await.map(drop)
}

/// After a failover, a connection to the old primary still answers, but only reads. Asking before every call would
/// double the round trips, so a connection is asked when it has rested, and now and then when it has not.
async fn is_worth_keeping(
    connection: &mut PgConnection,
    meta: PoolConnectionMetadata,
    may_use_standby: bool,
) -> sqlx::Result<bool> {
    if meta.idle_for < Duration::from_millis(100) && !rand::random_ratio(1, 64) {
        return Ok(true);
    }
    let keeps_read_only = may_use_standby || meta.age < KEEP_READ_ONLY;
    Ok(health::is_read_only(connection).await.is_ok_and(|read_only| !read_only || keeps_read_only))
}

/// Gives up on a database that is too stuck to enforce its own `statement_timeout`.
pub async fn bounded<T>(call: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    tokio::time::timeout(LONGEST_API_CALL + 2 * CONNECT_TIMEOUT, call).await.map_err(std::io::Error::from)?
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

/// Whether a failed call is known to have changed nothing: PostgreSQL answered it with an error, for whatever cause,
/// and kept the session. A connection that broke, or that a pooler reports as broken, may have committed first.
pub fn surely_rolled_back(error: &sqlx::Error) -> bool {
    let aborted = |refusal: &PgDatabaseError| {
        refusal.severity() == PgSeverity::Error && !refusal.code().starts_with("08") && refusal.code() != "40003"
    };
    matches!(error, sqlx::Error::PoolTimedOut) || refusal(error).is_some_and(aborted)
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
