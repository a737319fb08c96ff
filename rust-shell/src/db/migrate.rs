//! Brings a database to this binary's schema, in one transaction.

use anyhow::{Context, Result};
use refinery_core::traits::r#async::{AsyncQuery, AsyncTransaction};
use refinery_core::{AsyncMigrate, Migration, Runner};
use sqlx::{AssertSqlSafe, Connection, PgConnection, PgTransaction, Row};

use super::embedded::{self, Script};
use crate::failure::Misconfigured;

pub const DEFAULT_ROLE_PREFIX: &str = "lazaretto";
const ATTEMPTS: u32 = 10;

/// The advisory lock waits for another migration. The timeout after it keeps DDL from queueing live traffic.
const SESSION: &str = "select pg_advisory_xact_lock(hashtext('lazaretto migrate'));
set local lock_timeout = '10s';
set local client_min_messages = warning;
set local check_function_bodies = off;
set local search_path = pg_catalog, pg_temp;
";

const OBSTACLE: &str = "select case
    when current_setting('server_version_num')::int < 150000 then 'Lazaretto needs PostgreSQL 15 or newer'
    when not has_database_privilege(current_database(), 'create') then
        format('the login %I may not create schemas in %I. Migrate as its owner', current_user, current_database())
end";

/// Roles that a dropped database left behind still have their members, so only their owner gets them without asking.
const TAKEN: &str = "select exists (select from pg_shdepend where refobjid = owner and dbid <> 0)
    or coalesce(not $2 and not pg_has_role(owner, 'usage'), false)
    from to_regrole($1 || '_owner') as owner";

pub struct Report {
    pub role_prefix: String,
    pub applied: Vec<String>,
}

pub async fn run(connection: &mut PgConnection, role_prefix: Option<&str>) -> Result<Report> {
    install(connection, role_prefix, false).await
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

/// All that `run` applies to an empty database, apart from its own bookkeeping.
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

/// A prefix goes into SQL unquoted, and must leave room for the longest role name.
pub fn valid_prefix(prefix: &str) -> Result<String, Misconfigured> {
    let plain = prefix.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_');
    if plain && prefix.len() <= 48 && prefix.starts_with(|first: char| first.is_ascii_lowercase()) {
        Ok(prefix.to_owned())
    } else {
        Err(Misconfigured("a role prefix is up to 48 of a-z, 0-9 and _, starting with a letter".into()))
    }
}

async fn begin<'c>(connection: &'c mut PgConnection, prefix: Option<&str>) -> Result<(PgTransaction<'c>, String)> {
    let mut transaction = connection.begin().await?;
    sqlx::raw_sql(SESSION).execute(&mut *transaction).await?;
    if let Some(obstacle) = sqlx::query_scalar(OBSTACLE).fetch_one(&mut *transaction).await? {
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

/// Roles belong to the whole cluster, so each installation needs names that no other database uses.
async fn choose_prefix(connection: &mut PgConnection, wanted: Option<&str>) -> Result<String> {
    // A login may well be called `files_owner`, but our owner role is never one.
    let (owner, is_login, database): (Option<String>, Option<bool>, String) = sqlx::query_as(
        "select rolname::text, rolcanlogin,
                regexp_replace(lower(left(current_database(), 38)), '[^a-z0-9]', '_', 'g')
         from (select) as one
         left join pg_roles on oid = (select nspowner from pg_namespace where nspname = 'chain')",
    )
    .fetch_one(&mut *connection)
    .await?;
    if let Some(owner) = owner {
        return Ok(match (owner.strip_suffix("_owner").filter(|_| is_login == Some(false)), wanted) {
            (None, _) => Err(Misconfigured(format!(
                "this database has another schema `chain`, owned by {owner}. \
                 If it came from a dump, restore that again without --no-owner"
            ))),
            (Some(prefix), Some(wanted)) if wanted != prefix => {
                Err(Misconfigured(format!("this installation's role prefix is `{prefix}`, and cannot change")))
            }
            (Some(prefix), _) => valid_prefix(prefix),
        }?);
    }
    let candidates = match wanted {
        Some(wanted) => vec![wanted.to_owned()],
        None => vec![DEFAULT_ROLE_PREFIX.to_owned(), format!("{DEFAULT_ROLE_PREFIX}_{database}")],
    };
    for prefix in candidates {
        let taken = sqlx::query_scalar::<_, bool>(TAKEN).bind(&prefix).bind(wanted.is_some());
        if !taken.fetch_one(&mut *connection).await? {
            return Ok(valid_prefix(&prefix)?);
        }
    }
    Err(Misconfigured(
        "another database of this cluster uses these role names. Choose others with --role-prefix".into(),
    )
    .into())
}

async fn apply(connection: &mut PgConnection, scripts: Vec<Script>) -> Result<()> {
    for Script { path, text } in scripts {
        sqlx::raw_sql(AssertSqlSafe(text)).execute(&mut *connection).await.with_context(|| path)?;
    }
    Ok(())
}

/// refinery has no sqlx driver. This one runs inside the transaction that is already open.
struct Refinery<'c>(&'c mut PgConnection);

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
