//! Whether the database can do a server's work.

use std::time::Duration;

use super::{Db, Transaction};

/// Longer than a pool waits for a connection, so that `NoConnection` is not reported as `Silent`.
const TIME_TO_ANSWER: Duration = Duration::from_secs(7);

/// True on a standby too.
pub(super) const IS_READ_ONLY: &str = "select current_setting('transaction_read_only')::boolean";

calls! {
    is_read_only() -> one bool = IS_READ_ONLY;
    spill_rows() -> one i64 = "select count(*) from generate_series(1, 8000)";
}

/// With so little memory, `spill_rows` puts some 100 KiB in a temporary file beside the tables, which fails when their
/// disk is full. A write to a table could pass by reusing space, and would leave a dead row each time.
const FORCE_TEMP_FILE: Transaction =
    Transaction { begin: "begin; set local work_mem = '64kB'; set local temp_tablespaces = ''", commits: true };

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Unhealthy {
    #[error("it is read-only")]
    ReadOnly,
    #[error("its disk is full")]
    Full,
    #[error("no connection could be had: it is down, or this process or a pooler has used up its connections")]
    NoConnection,
    #[error("it gives no answer")]
    Silent,
    #[error("{0}")]
    Failing(String),
}

impl Unhealthy {
    /// Safe to show to anyone, unlike the message.
    pub fn code(&self) -> &'static str {
        match self {
            Self::ReadOnly => "read_only",
            Self::Full => "full",
            Self::NoConnection => "no_connection",
            Self::Silent | Self::Failing(_) => "unreachable",
        }
    }
}

impl From<sqlx::Error> for Unhealthy {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::PoolTimedOut => Self::NoConnection,
            _ if super::sqlstate(&error) == Some("53100") => Self::Full,
            _ => Self::Failing(super::describe(&error)),
        }
    }
}

pub async fn check(pools: &[Db]) -> Result<(), Unhealthy> {
    let checks = async {
        if futures::future::try_join_all(pools.iter().map(is_read_only)).await?.contains(&true) {
            return Err(Unhealthy::ReadOnly);
        }
        let Some(db) = pools.first() else { return Ok(()) };
        match spill_rows(&db.in_transaction(FORCE_TEMP_FILE)).await {
            // A `temp_file_limit` says nothing about the disk.
            Err(error) if super::sqlstate(&error) != Some("53400") => Err(error.into()),
            _ => Ok(()),
        }
    };
    tokio::time::timeout(TIME_TO_ANSWER, checks).await.unwrap_or(Err(Unhealthy::Silent))
}
