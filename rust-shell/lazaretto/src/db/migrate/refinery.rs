//! refinery has no sqlx driver. This one runs inside the transaction that is already open.

use refinery_core::traits::r#async::{AsyncQuery, AsyncTransaction};
use refinery_core::{AsyncMigrate, Migration};
use sqlx::{AssertSqlSafe, PgConnection, Row};

pub struct Refinery<'c>(pub &'c mut PgConnection);

impl AsyncTransaction for Refinery<'_> {
    type Error = sqlx::Error;

    async fn execute<'a, T: Iterator<Item = &'a str> + Send + 'a>(&'a mut self, queries: T) -> sqlx::Result<usize> {
        let queries: Vec<String> = queries.map(str::to_owned).collect();
        let count = queries.len();
        for query in queries {
            sqlx::raw_sql(AssertSqlSafe(query)).execute(&mut *self.0).await?;
        }
        Ok(count)
    }
}

impl AsyncQuery<Vec<Migration>> for Refinery<'_> {
    async fn query<'a>(&'a mut self, query: &'a str) -> sqlx::Result<Vec<Migration>> {
        let rows = sqlx::query(AssertSqlSafe(query)).fetch_all(&mut *self.0).await?;
        let applied = |row: &sqlx::postgres::PgRow| {
            let checksum = row.try_get::<&str, _>("checksum")?.parse().map_err(sqlx::Error::decode)?;
            // refinery compares versions, names and checksums, and never reads the time.
            Ok(Migration::applied(
                row.try_get("version")?,
                row.try_get("name")?,
                std::time::UNIX_EPOCH.into(),
                checksum,
            ))
        };
        rows.iter().map(applied).collect()
    }
}

impl AsyncMigrate for Refinery<'_> {}
