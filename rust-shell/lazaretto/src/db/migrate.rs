//! Brings a database to this binary's schema, in one transaction.

mod prefix;
mod refinery;

use anyhow::{Context, Result};
use lazaretto_anchors::Misconfigured;
use refinery_core::Runner;
use sqlx::{AssertSqlSafe, Connection, PgConnection, PgTransaction};

use self::prefix::choose_prefix;
pub use self::prefix::{DEFAULT_ROLE_PREFIX, valid_prefix};
use self::refinery::Refinery;
use super::embedded::{self, Script};

const ATTEMPTS: u32 = 10;

/// The advisory lock waits for another migration. The timeout after it keeps DDL from queueing live traffic.
const SESSION: &str = "select pg_advisory_xact_lock(hashtext('lazaretto migrate'));
set local lock_timeout = '10s';
set local client_min_messages = warning;
set local check_function_bodies = off;
set local search_path = pg_catalog, pg_temp;
";

const WHY_NOT_INSTALLABLE: &str = "select case
    when current_setting('server_version_num')::int < 150000 then 'Lazaretto needs PostgreSQL 15 or newer'
    when not has_database_privilege(current_database(), 'create') then
        format('the login %I may not create schemas in %I. Migrate as its owner', current_user, current_database())
end";

pub struct Report {
    pub role_prefix: String,
    pub applied: Vec<String>,
}

/// A database that has the chain alone stays so, whether or not `chain_only` is given again.
pub async fn install(connection: &mut PgConnection, role_prefix: Option<&str>, chain_only: bool) -> Result<Report> {
    // Live traffic takes views and tables in either order, so no order of ours rules a deadlock out.
    for _ in 1..ATTEMPTS {
        match attempt(connection, role_prefix, chain_only).await {
            Err(error) if lost_a_deadlock(&error) => {}
            outcome => return outcome,
        }
    }
    attempt(connection, role_prefix, chain_only).await
}

fn lost_a_deadlock(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| cause.downcast_ref().and_then(super::sqlstate) == Some("40P01"))
}

async fn attempt(connection: &mut PgConnection, role_prefix: Option<&str>, chain_only: bool) -> Result<Report> {
    let (mut transaction, role_prefix) = begin(connection, role_prefix).await?;
    let schemas = choose_schemas(&mut transaction, chain_only).await?;
    apply(&mut transaction, preamble(schemas, &role_prefix)).await?;

    let mut applied = Vec::new();
    for schema in schemas {
        let mut runner = Runner::new(&embedded::migrations(schema)?);
        runner.set_migration_table_name(format!("{schema}.migrations"));
        let report = runner.run_async(&mut Refinery(&mut transaction)).await?;
        applied.extend(report.applied_migrations().iter().map(|migration| format!("{schema}/{migration}")));
    }

    apply(&mut transaction, embedded::definitions(schemas, &role_prefix)).await?;
    sqlx::query("select chain._record_migration($1)").bind(crate::VERSION).execute(&mut *transaction).await?;
    transaction.commit().await?;
    Ok(Report { role_prefix, applied })
}

/// Makes the roles and nothing else. A dump names them, but does not hold them.
pub async fn roles(connection: &mut PgConnection, role_prefix: Option<&str>) -> Result<String> {
    let (mut transaction, role_prefix) = begin(connection, role_prefix).await?;
    apply(&mut transaction, embedded::roles(&role_prefix)).await?;
    transaction.commit().await?;
    Ok(role_prefix)
}

/// All that `install` applies to an empty database, apart from its own bookkeeping.
pub fn print(role_prefix: &str, chain_only: bool) -> Result<String> {
    let schemas = schemas(chain_only);
    let mut scripts = preamble(schemas, role_prefix);
    for schema in schemas {
        scripts.extend(embedded::migrations(schema)?.iter().map(|migration| Script {
            path: format!("migrations/{schema}/{migration}.sql"),
            text: migration.sql().unwrap_or_default().to_owned(),
        }));
    }
    scripts.extend(embedded::definitions(schemas, role_prefix));
    let body: String = scripts.iter().map(|script| format!("\n-- {}\n{}", script.path, script.text)).collect();
    Ok(format!("-- For review. Install with `lazaretto migrate`, which also records what it applied.\n{SESSION}{body}"))
}

async fn begin<'c>(connection: &'c mut PgConnection, prefix: Option<&str>) -> Result<(PgTransaction<'c>, String)> {
    let mut transaction = connection.begin().await?;
    sqlx::raw_sql(SESSION).execute(&mut *transaction).await?;
    if let Some(obstacle) = sqlx::query_scalar(WHY_NOT_INSTALLABLE).fetch_one(&mut *transaction).await? {
        return Err(Misconfigured(obstacle).into());
    }
    let prefix = choose_prefix(&mut transaction, prefix).await?;
    Ok((transaction, prefix))
}

fn schemas(chain_only: bool) -> &'static [&'static str] {
    if chain_only { &["chain"] } else { &["chain", "quarantine"] }
}

async fn choose_schemas(connection: &mut PgConnection, chain_only: bool) -> Result<&'static [&'static str]> {
    let present = "select to_regnamespace('chain') is not null, to_regnamespace('quarantine') is not null";
    match sqlx::query_as(present).fetch_one(connection).await? {
        (_, true) if chain_only => {
            Err(Misconfigured("this database has a schema `quarantine`, so it cannot hold the chain alone".into())
                .into())
        }
        (has_chain, has_quarantine) => Ok(schemas(chain_only || has_chain && !has_quarantine)),
    }
}

fn preamble(schemas: &[&str], role_prefix: &str) -> Vec<Script> {
    let mut text: String = schemas
        .iter()
        .map(|schema| format!("create schema if not exists {schema} authorization {role_prefix}_owner;\n"))
        .collect();
    text += &format!("set local role {role_prefix}_owner;\n");
    let mut scripts = embedded::roles(role_prefix);
    scripts.push(Script { path: "schemas".into(), text });
    scripts
}

async fn apply(connection: &mut PgConnection, scripts: Vec<Script>) -> Result<()> {
    for Script { path, text } in scripts {
        sqlx::raw_sql(AssertSqlSafe(text)).execute(&mut *connection).await.with_context(|| path)?;
    }
    Ok(())
}
