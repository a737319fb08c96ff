//! Every statement that the shell sends to PostgreSQL, by schema and topic, and the connections that carry them.

#[macro_use]
mod calls;

pub mod batch;
pub mod chain;
mod connect;
pub mod dev;
mod embedded;
mod errors;
pub mod health;
pub mod migrate;
pub mod quarantine;
mod root_certificate;
#[cfg(test)]
mod tests;

use std::time::Duration;

use sqlx::pool::PoolConnection;
use sqlx::postgres::{PgArguments, PgRow};
use sqlx::query::Query;
use sqlx::{Connection, PgPool, Postgres, Result};
use tokio::time::{Instant, timeout_at};

use self::calls::Row;
pub use self::connect::{CONNECT_TIMEOUT, connect, pool, pool_at};
pub use self::errors::{describe, describe_causes, is_outage, server_error, sqlstate, surely_rolled_back};

/// How long a worker waits after an error, so that an outage is not a busy loop.
pub const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(2);

/// A pool of connections, and how calls are made on them.
#[derive(Clone)]
pub struct Db {
    pool: PgPool,
    /// A host that dies or is cut off closes nothing, so without a limit a call would wait for ever.
    time_limit: Duration,
    transaction: Option<Transaction>,
}

/// A transaction around each call.
#[derive(Clone, Copy)]
struct Transaction {
    begin: &'static str,
    commits: bool,
}

/// A connection that is out of the pool for one call.
struct CheckedOut {
    connection: PoolConnection<Postgres>,
    deadline: Instant,
}

impl From<PgPool> for Db {
    fn from(pool: PgPool) -> Self {
        Self { pool, time_limit: connect::LONGEST_COMMAND_CALL, transaction: None }
    }
}

impl Db {
    /// Calls made through the result give their answers and change nothing.
    pub fn dry_run(&self) -> Self {
        self.in_transaction(Transaction { begin: "begin", commits: false })
    }

    fn in_transaction(&self, transaction: Transaction) -> Self {
        Self { transaction: Some(transaction), ..self.clone() }
    }

    async fn fetch(&self, query: Query<'_, Postgres, PgArguments>) -> Result<Vec<PgRow>> {
        let deadline = Instant::now() + self.time_limit;
        let mut borrowed = CheckedOut { connection: self.pool.acquire().await?, deadline };
        let connection = &mut *borrowed.connection;
        let call = async {
            let Some(Transaction { begin, commits }) = self.transaction else {
                return query.fetch_all(connection).await;
            };
            let mut transaction = connection.begin_with(begin).await?;
            let rows = query.fetch_all(&mut *transaction).await?;
            if commits { transaction.commit().await } else { transaction.rollback().await }.map(|()| rows)
        };
        timeout_at(deadline, Box::pin(call)).await.map_err(std::io::Error::from)?
    }
}

/// sqlx pings a connection before it takes it back, with no time limit. One to a silent host would keep its place in
/// the pool for ever, so past the deadline it is closed.
impl Drop for CheckedOut {
    fn drop(&mut self) {
        tokio::spawn(timeout_at(self.deadline, self.connection.return_to_pool()));
    }
}
